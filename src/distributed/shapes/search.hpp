// Sends queries about shapes to the ranks that may hold their answers.
#pragma once

#include "api/shapes/input.hpp"
#include "distributed/call.hpp"
#include "distributed/lists.hpp"
#include "distributed/shapes/memory.hpp"
#include "distributed/shapes/steps.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::mpi::of_shapes {

/// One search. Each rank answers its own queries first, and sends them on to the ranks whose boxes
/// may still matter. All public members are collective.
template <class ExecutionSpace, class Scalar>
class RemoteSearch {
  using Memory = typename ExecutionSpace::memory_space;
  using Local = shapes::ShapeCalls<ExecutionSpace, Scalar>;
  using ShapeSet = shapes::ShapeSet;
  using Kind = shapes::Kind;
  using Form = shapes::QueryForm;

 public:
  RemoteSearch(const ExecutionSpace& exec, const ShapeIndexState<Scalar, Memory>& state,
               const char* name, const ShapeSet& queries, Backend backend, Workspace* workspace)
      : call_(exec, state.communicator, name),
        memory_(*state.memory),
        scratch_(call_.device, &memory_.passing),
        queries_(queries),
        kind_(queries.form == Form::self ? memory_.own->tree.kind : queries.kind),
        dimensions_(state.dimensions),
        options_{backend, workspace != nullptr ? workspace : &memory_.for_searches} {}

  void locate(distributed::Locations<Scalar, Memory>& results) {
    auto next = results;
    call_.ranks.attempt([&] {
      pack(/*must_be_points=*/true);
      Local::locate(exec(), memory_.own.get(), queries_.first, options_, next);
      claim(next);
    });
    ask([&] { return route_by_overlaps(as_set(bounds_, count_, Kind::boxes)); });
    results = next;
  }

  /// A point far from its own rank's shapes has a limit that reaches far too many ranks. So it
  /// first goes to the owner of the nearest box alone.
  void closest(const Radius& max_radius, distributed::ClosestPoints<Scalar, Memory>& results) {
    auto next = results;
    const auto tighten_limits = [&] {
      call_.device.for_each(
          "plesio::tighten_limits", count_,
          TightenLimits<Scalar>{found_,
                                packed_,
                                Access::value(max_radius),
                                {Access::per_query(max_radius), false},
                                RadiusRule{.is_key = Access::is_squared(max_radius)}});
    };
    call_.ranks.attempt([&] {
      pack(/*must_be_points=*/true);
      Local::closest(exec(), memory_.own.get(), queries_.first,
                     {max_radius, options_.backend, options_.workspace}, next);
      claim(next);
    });
    ask([&] {
      tighten_limits();
      find_within_limits(memory_.boxes.get(), packed_, count_, memory_.nearest_boxes);
      return router(nullptr, memory_.nearest_boxes.indices.data());
    });
    ask([&] {
      tighten_limits();
      ShapeSet balls = as_set(packed_, count_, Kind::spheres);
      balls.values = column(packed_, count_, 4);
      BoxRouter<Scalar> others = route_by_overlaps(balls);
      others.asked = memory_.nearest_boxes.indices.data();
      return others;
    });
    results = next;
  }

  void overlaps(const OverlapOptions& options, distributed::Matches<Scalar, Memory>& results) {
    Collective& ranks = call_.ranks;
    ranks.attempt([&] {
      pack(/*must_be_points=*/false);
      Local::overlaps(exec(), memory_.own.get(), queries_,
                      {options.exclude_self, options.half, options_.backend, options_.workspace},
                      memory_.own_matches);
    });
    ranks.agree({{"the kind of the queries", static_cast<int>(kind_)}, {"half", options.half}});
    const Trip trip = send([&] {
      BoxRouter<Scalar> all = route_by_overlaps(as_set(bounds_, count_, Kind::boxes));
      all.first_rank = options.half ? ranks.rank() : 0;
      return all;
    });
    const Replies<Scalar> replies{trip.routes, return_lists(trip)};
    auto next = results;
    ranks.attempt([&] {
      join_lists(call_, scratch_, count_, memory_.own_matches, std::vector(1, replies), Columns{},
                 next);
    });
    ranks.agree();
    results = next;
  }

 private:
  struct Trip {
    int64_t visitors() const { return end_of(arrivals); }

    Routes routes;
    Shares departures;
    Shares arrivals;
    PackedQueries<Scalar> arrived;
  };

  const ExecutionSpace& exec() const { return call_.device.exec(); }

  void pack(bool must_be_points) {
    const auto& device = call_.device;
    if (must_be_points && queries_.form != Form::points)
      fail(call_.ranks.call(), "the queries must be points");
    PackQueries<Scalar> step{queries_.form, memory_.own->tree, {.count = memory_.own->tree.size}};
    if (queries_.form != Form::self)
      step.queries = shapes::read_set<Scalar>(
          device, scratch_, check_queries(device.traits(), queries_, dimensions_, "queries"));
    count_ = step.queries.count;
    step.packed = packed_ = carve_queries(count_, width());
    step.bounds = bounds_ = carve_queries(count_, 2);
    device.for_each("plesio::pack_queries", count_, step);
  }

  int width() const { return vectors_of(kind_); }

  PackedQueries<Scalar> carve_queries(int64_t count, int vectors) {
    return {carve_array<Vector3<Scalar>>(scratch_, count * vectors), vectors};
  }

  static Scalar* number(const PackedQueries<Scalar>& rows, int which) {
    return rows.vectors == nullptr ? nullptr : &rows.vectors->x + which;
  }

  static Array column(const PackedQueries<Scalar>& rows, int64_t count, int which) {
    return rows_at(number(rows, which), {count}, 3 * rows.width);
  }

  ShapeSet as_set(const PackedQueries<Scalar>& rows, int64_t count, Kind kind) {
    const int corners = corners_of(kind);
    const auto vectors = [&](int which) {
      return rows_at(number(rows, 3 * which), {count, dimensions_}, 3 * rows.width);
    };
    ShapeSet set{.kind = kind, .first = {vectors(0)}};
    if (kind == Kind::boxes) set.second = {vectors(1)};
    if (kind == Kind::spheres) set.values = column(rows, count, 3);
    if (corners == 0) return set;
    auto* numbers = carve_array<int32_t>(scratch_, count * corners);
    call_.device.for_each("plesio::number_corners", count * corners, CountUp{numbers});
    set.first = {rows_at(number(rows, 0), {count * corners, dimensions_}, 3)};
    set.values = rows_at(numbers, {count, corners}, corners);
    return set;
  }

  void find_within_limits(const shapes::StoredShapes<Scalar>* index,
                          const PackedQueries<Scalar>& rows, int64_t count,
                          ClosestPoints<Scalar, Memory>& results) {
    ClosestOptions options{squared(0.0), options_.backend, options_.workspace};
    Access::per_query(options.max_radius) = column(rows, count, 3);
    Local::closest(exec(), index, as_set(rows, count, Kind::boxes).first, options, results);
  }

  static AnswerRows<Scalar> rows_of(const Locations<Scalar, Memory>& results) {
    const auto corners = static_cast<int>(results.weights.extent(1));
    return {shapes::ShapeRows<Scalar>{.indices = results.indices.data(),
                                      .weights = corners == 0 ? nullptr : results.weights.data()},
            0, corners};
  }

  static AnswerRows<Scalar> rows_of(const ClosestPoints<Scalar, Memory>& results) {
    AnswerRows<Scalar> rows = rows_of(static_cast<const Locations<Scalar, Memory>&>(results));
    rows.keys = results.squared_distances.data();
    rows.points = results.points.data();
    rows.dimensions = static_cast<int>(results.points.extent(1));
    return rows;
  }

  /// Gives this rank's own answers their ranks.
  template <class Results>
  void claim(Results& results) {
    results.ranks =
        reuse_rows(exec(), call_.ranks.call(), "plesio::ranks", Access::storage(results), count_);
    found_ = rows_of(results);
    found_.ranks = results.ranks.data();
    call_.device.for_each("plesio::mark_answers", count_,
                          MarkAnswers<Scalar>{found_, call_.ranks.rank()});
    wants_closest_ = std::is_base_of_v<ClosestPoints<Scalar, Memory>, Results>;
  }

  BoxRouter<Scalar> router(const int64_t* offsets, const int32_t* boxes) const {
    return {CloudShape{.rows = count_},
            memory_.owners.data(),
            call_.ranks.rank(),
            offsets,
            boxes,
            nullptr,
            found_};
  }

  BoxRouter<Scalar> route_by_overlaps(const ShapeSet& regions) {
    auto& touched = memory_.touched_boxes;
    Local::overlaps(exec(), memory_.boxes.get(), regions,
                    OverlapOptions{.backend = options_.backend, .workspace = options_.workspace},
                    touched);
    return router(touched.offsets.data(), touched.indices.data());
  }

  /// Moves the queries to where the BoxRouter from `route()` says.
  template <class Route>
  Trip send(const Route& route) {
    Collective& ranks = call_.ranks;
    Routing routing;
    routing.routes.items = count_;
    ranks.attempt([&] {
      if (ranks.size() > 1)
        routing = plan_routes(call_.device, scratch_, scratch_, route(), {}, ranks.size());
    });
    ranks.agree();
    distributed::Traffic& traffic = ranks.channel().traffic;
    traffic.query_copies += routing.departures.copies;
    traffic.queries_sent = larger<int64_t>(traffic.queries_sent, routing.departures.rows);
    Trip trip{routing.routes, routing.shares, ranks.announce(routing.shares), {nullptr, width()}};
    PackedQueries<Scalar> leaving;
    ranks.attempt([&] {
      if (trip.visitors() * width() > max_rows)
        fail(ranks.call(), trip.visitors(), " queries visit this rank; give fewer at a time");
      leaving = carve_queries(trip.routes.copies, width());
      trip.arrived = carve_queries(trip.visitors(), width());
      call_.device.for_each("plesio::gather_queries", int64_t{trip.routes.copies} * width(),
                            GatherQueries<Scalar>{packed_, trip.routes.rows, leaving.vectors});
    });
    call_.exchange.run({{leaving.vectors, trip.departures, trip.arrived.vectors, trip.arrivals,
                         trip.arrived.row_bytes()}});
    return trip;
  }

  /// One round of `closest` or `locate`.
  template <class Route>
  void ask(const Route& route) {
    const auto& device = call_.device;
    const Trip trip = send(route);
    Answer<Scalar>* given = nullptr;
    Answer<Scalar>* received = nullptr;
    call_.ranks.attempt([&] {
      given = carve_array<Answer<Scalar>>(scratch_, trip.visitors());
      received = carve_array<Answer<Scalar>>(scratch_, trip.routes.copies);
      device.for_each("plesio::pack_answers", trip.visitors(),
                      PackAnswers<Scalar>{answer_visitors(trip), given});
    });
    call_.exchange.run({{given, trip.arrivals, received, trip.departures, sizeof(Answer<Scalar>)}});
    if (trip.routes.copies != 0)
      device.for_each("plesio::merge_answers", count_,
                      MergeAnswers<Scalar>{trip.routes, received, found_});
  }

  AnswerRows<Scalar> answer_visitors(const Trip& trip) {
    auto& answers = memory_.visitors_answers;
    if (wants_closest_) {
      find_within_limits(memory_.own.get(), trip.arrived, trip.visitors(), answers);
      return rows_of(answers);
    }
    Local::locate(exec(), memory_.own.get(),
                  as_set(trip.arrived, trip.visitors(), Kind::boxes).first, options_, answers);
    return rows_of(static_cast<const Locations<Scalar, Memory>&>(answers));
  }

  /// Answers the visitors, and returns the other ranks' lists for this rank's queries, by slot.
  EntryLists<Scalar> return_lists(const Trip& trip) {
    const auto& device = call_.device;
    auto& matches = memory_.visitors_matches;
    int64_t* lengths = nullptr;
    EntryLists<Scalar> replies;
    call_.ranks.attempt([&] {
      Local::overlaps(exec(), memory_.own.get(), as_set(trip.arrived, trip.visitors(), kind_),
                      OverlapOptions{.backend = options_.backend, .workspace = options_.workspace},
                      matches);
      lengths = lengths_of(device, scratch_, matches.offsets.data(), trip.visitors());
      replies.offsets = carve_array<int64_t>(scratch_, trip.routes.copies + int64_t{1});
    });
    call_.exchange.run(
        {{lengths, trip.arrivals, replies.offsets, trip.departures, sizeof(int64_t)}});
    Shares sent;
    Shares received;
    call_.ranks.attempt([&] {
      counts_to_offsets(device, scratch_, replies.offsets, trip.routes.copies);
      sent = entries_of(device, scratch_, trip.arrivals, matches.offsets.data());
      received = entries_of(device, scratch_, trip.departures, replies.offsets);
      replies.entries.indices = carve_array<int32_t>(scratch_, end_of(received));
    });
    call_.exchange.run(
        {{matches.indices.data(), sent, replies.entries.indices, received, sizeof(int32_t)}});
    return replies;
  }

  Call<ExecutionSpace> call_;
  ShapeIndexMemory<Scalar, Memory>& memory_;
  Scratch scratch_;
  const ShapeSet& queries_;
  Kind kind_;
  int dimensions_;
  ShapeOptions options_;
  int32_t count_ = 0;
  PackedQueries<Scalar> packed_;
  PackedQueries<Scalar> bounds_;
  AnswerRows<Scalar> found_;
  bool wants_closest_ = false;
};

}  // namespace plesio::detail::mpi::of_shapes
