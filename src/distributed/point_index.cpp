// The entry points of distributed::PointIndex.
#include "distributed/fetch.hpp"
#include "distributed/inputs.hpp"
#include "distributed/remote_search.hpp"
#include "distributed/survey.hpp"
#include "kokkos/dispatch.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::mpi {
namespace {

const char* name_of(SearchKind kind) {
  if (kind == SearchKind::knn) return "plesio::distributed::PointIndex::knn";
  if (kind == SearchKind::ball_query) return "plesio::distributed::PointIndex::ball_query";
  return "plesio::distributed::PointIndex::radius_search";
}

/// What decides the replies that a rank gives to other ranks' queries.
Arguments shared_arguments(const PointRequest& request) {
  return {{request.kind == SearchKind::knn ? "k" : "max_neighbors", static_cast<double>(request.k)},
          {"keep", static_cast<int>(request.options.keep)},
          {"strict", request.options.strict},
          {"norm", static_cast<int>(request.options.norm)},
          {"with_distances", request.with_distances}};
}

/// One search, from its checks to its merged results.
template <class ExecutionSpace, class Scalar>
class IndexSearch {
 public:
  using Memory = typename ExecutionSpace::memory_space;

  /// Collective. If it throws, nothing has been written.
  IndexSearch(const ExecutionSpace& exec, const IndexState<Scalar, Memory>& state,
              const PointRequest& request)
      : call_(exec, state.communicator, name_of(request.kind)),
        memory_(*state.memory),
        request_(request),
        scratch_(call_.device, &memory_.for_queries),
        remote_(call_, state, request_),
        has_partners_(call_.ranks.size() > 1) {
    request_.options.workspace = memory_.or_own(request.options.workspace);
    request_.options.padding = Padding::none;
    request_.waits = true;  // A fault must throw now, so that all ranks do.
    call_.ranks.attempt([&] { check(state); });
    call_.ranks.agree(shared_arguments(request));
  }

  void find(distributed::Neighbors<Scalar, Memory>& results, Padding padding) {
    Collective& ranks = call_.ranks;
    const auto& device = call_.device;
    auto next = results;
    Router<Scalar> router;
    ranks.attempt([&] {
      search_own(static_cast<Neighbors<Scalar, Memory>&>(next));
      next.ranks = reuse_rows(device.exec(), ranks.call(), "plesio::ranks", Access::storage(next),
                              queries_.rows, request_.k);
      mark_owner(device, {next.ranks.data(), queries_.rows * request_.k, ranks.rank(),
                          next.counts.data(), request_.k});
      router = make_router();
      router.found = {next.counts.data(),
                      {next.ranks.data(), next.indices.data(), next.squared_distances.data(),
                       remote_.columns().shifts ? next.shifts.data() : nullptr},
                      static_cast<int32_t>(request_.k),
                      request_.options.keep == Keep::first};
      if (has_partners_ && !router.found.by_index) {
        router.asked = carve_array<int32_t>(scratch_, queries_.rows);
      }
    });

    const auto merge = [&](const Replies<Scalar>& replies) {
      if (replies.routes.copies == 0) return;
      device.for_each("plesio::merge_rows", replies.routes.items,
                      MergeRows<Scalar>{replies, router.found});
    };
    const bool defers = has_partners_ && request_.k != 0 && remote_.run_round(router, merge);
    if (ranks.agree({}, defers ? 1 : 0) != 0) {
      router.is_second_round = true;
      remote_.run_round(router, merge);
      ranks.agree();
    }
    if (padding == Padding::first) {
      device.for_each("plesio::pad_with_first", queries_.rows * request_.k,
                      PadWithFirst<Scalar>{router.found});
    }
    results = next;
  }

  /// The radius does not depend on what is found, so the replies come first. If there are none, the
  /// local search writes straight into the results.
  void find(distributed::Matches<Scalar, Memory>& results) {
    Collective& ranks = call_.ranks;
    std::vector<Replies<Scalar>> waves;
    if (has_partners_) {
      Router<Scalar> router;
      ranks.attempt([&] { router = make_router(); });
      remote_.run_round(router, [&](const Replies<Scalar>& replies) { waves.push_back(replies); });
    }
    auto next = results;
    ranks.attempt([&] {
      const auto has_left = [](const Replies<Scalar>& wave) { return wave.routes.copies != 0; };
      if (std::ranges::any_of(waves, has_left)) {
        search_own(memory_.own_matches);
        return join_lists(call_, scratch_, queries_.rows, memory_.own_matches, waves,
                          remote_.columns(), next);
      }
      search_own(static_cast<Matches<Scalar, Memory>&>(next));
      const auto total = static_cast<int64_t>(next.indices.extent(0));
      next.ranks = reuse_rows(call_.device.exec(), ranks.call(), "plesio::ranks",
                              Access::storage(next), total);
      mark_owner(call_.device, {next.ranks.data(), total, ranks.rank()});
    });
    ranks.agree();
    results = next;
  }

 private:
  void check(const IndexState<Scalar, Memory>& state) {
    const DeviceTraits& traits = call_.device.traits();
    require_points(traits.call, state);
    queries_ = check_request(traits, memory_.target(), request_).queries;
    require_one_cloud(traits.call, queries_, "queries");
    if (queries_.dimensions != state.dimensions && queries_.dimensions != 0 &&
        state.dimensions != 0) {
      fail(traits.call, "queries have ", queries_.dimensions, " coordinates but points have ",
           state.dimensions);
    }
  }

  template <class Results>
  void search_own(Results& results) const {
    PointCalls<ExecutionSpace, Scalar>::search(call_.device.exec(), memory_.target(), request_,
                                               results);
  }

  Router<Scalar> make_router() {
    const Norm norm = request_.options.norm;
    Router<Scalar> router{
        .rank_tree = memory_.rank_tree,
        .queries = memory_.points->clouds,
        .radius = Access::value(request_.radius),
        .radii = {Access::per_query(request_.radius), false},
        .rule = {request_.options.strict, Access::is_squared(request_.radius) || norm != Norm::l2},
        .metric = memory_.points->metric};
    router.metric.norm = norm;
    if (has_partners_ && request_.queries.coordinates.given()) {
      router.queries = read_points<Scalar>(call_.device, scratch_, request_.queries, queries_);
    }
    return router;
  }

  Call<ExecutionSpace> call_;
  IndexMemory<Scalar, Memory>& memory_;
  PointRequest request_;  // As this rank's own points get it.
  Scratch scratch_;
  RemoteSearch<ExecutionSpace, Scalar> remote_;
  bool has_partners_;
  CloudShape queries_;
};

}  // namespace

template <class ExecutionSpace, class Scalar>
void IndexCalls<ExecutionSpace, Scalar>::store(const ExecutionSpace& exec, State& state,
                                               const PointSet& points, const Boundary& boundary,
                                               const PointIndexOptions& options) {
  Call call(exec, state.communicator,
            state.memory ? "plesio::distributed::PointIndex::rebuild"
                         : "plesio::distributed::PointIndex");
  Collective& ranks = call.ranks;
  if (!state.memory) state.memory = std::make_shared<IndexMemory<Scalar, Memory>>();
  IndexMemory<Scalar, Memory>& memory = *state.memory;

  CloudShape shape;
  SearchCell cell;
  ranks.attempt([&] {
    dispatch(exec, ranks.call(), options.backend, [&](const Device& device) {
      shape = check_points(device.traits(), points, "points");
      require_one_cloud(ranks.call(), shape, "points");
      check_method(device.traits(), options.method, shape);
      check_boundary(device.traits(), boundary, element_of<Scalar>(), options.method, shape);
      cell = {ranks.call(), check_cell(ranks.call(), boundary.cell, element_of<Scalar>(), 3),
              element_of<Scalar>()};
    });
  });
  const int64_t dimensions = ranks.agree(
      describe_space(boundary, element_of<Scalar>(), shape.dimensions), shape.dimensions);

  state.offsets.clear();
  Scratch passing(call.device, &memory.passing);
  Clouds<Scalar> own;
  ranks.attempt([&] {
    PointCalls<ExecutionSpace, Scalar>::store(
        exec, points, boundary, {options.backend, options.method, memory.or_own(options.workspace)},
        memory.points, /*waits=*/true);
    own = memory.points->clouds;
  });
  Scratch scratch(call.device, &memory.for_rank_tree);
  memory.rank_tree = build_rank_tree(ranks, call.device, scratch, passing, own, cell, dimensions);
  const std::vector<int64_t> sizes = ranks.gather(shape.rows);
  ranks.agree();

  state.offsets = offsets_of(sizes);
  state.dimensions = static_cast<int>(dimensions);
  state.boundary = boundary;
}

template <class ExecutionSpace, class Scalar>
void IndexCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec, const State& state,
                                                const PointRequest& request,
                                                distributed::Neighbors<Scalar, Memory>& results) {
  IndexSearch<ExecutionSpace, Scalar>(exec, state, request).find(results, request.options.padding);
}

template <class ExecutionSpace, class Scalar>
void IndexCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec, const State& state,
                                                const PointRequest& request,
                                                distributed::Matches<Scalar, Memory>& results) {
  IndexSearch<ExecutionSpace, Scalar>(exec, state, request).find(results);
}

template <class ExecutionSpace, class Scalar>
void IndexCalls<ExecutionSpace, Scalar>::fetch(const ExecutionSpace& exec, const State& state,
                                               const FetchRequest& request) {
  Call call(exec, state.communicator, "plesio::distributed::PointIndex::fetch");
  call.ranks.attempt([&] { require_points(call.ranks.call(), state); });
  fetch_values(call, state.memory->passing, request, state.offsets, "point");
}

#define PLESIO_INSTANTIATE(Space)           \
  template struct IndexCalls<Space, float>; \
  template struct IndexCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::mpi
