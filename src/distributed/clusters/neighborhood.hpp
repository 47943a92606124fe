// Brings to each rank the rows of other ranks that lie within reach of its points.
#pragma once

#include "api/clusters/checks.hpp"
#include "distributed/call.hpp"
#include "distributed/fields.hpp"
#include "distributed/inputs.hpp"
#include "distributed/router.hpp"
#include "distributed/routes.hpp"
#include "distributed/survey.hpp"
#include "kokkos/dispatch.hpp"
#include "tree/periodic/wrap.hpp"

namespace plesio::detail::mpi {

/// A Router that leaves out the ranks from `end` on.
template <class Scalar>
struct RouterBelow : Router<Scalar> {
  template <class Visit>
  PLESIO_INLINE bool operator()(int32_t row, const Visit& visit) const {
    return Router<Scalar>::operator()(row, [&](int32_t rank) {
      if (rank < end) visit(rank);
    });
  }

  int32_t end;
};

template <class T>
Field packed_field(T* data, int64_t rows, int64_t columns = 1) {
  return {data, sizeof(T), alignof(T), 2, {rows, columns}, {columns, 1}};
}

/// Its rows are those of the lower ranks, its own, and those of the higher ranks. So their indices
/// break ties as those of a single process do.
template <class ExecutionSpace, class Scalar>
class Neighborhood {
 public:
  /// Collective. The queries travel, or without any the points. `arguments` are for all ranks to
  /// agree on.
  Neighborhood(Call<ExecutionSpace>& call, const PointSet& points, const PointSet& queries,
               const ClusterOptions& options, Arguments arguments)
      : call_(call) {
    Collective& ranks = call.ranks;
    SearchCell cell;
    ranks.attempt([&] {
      scratch_.emplace(call.device, options.workspace);
      read(points, queries, options);
      cell = {ranks.call(), check_cell(ranks.call(), options.cell, precision, 3), precision};
    });
    const int32_t own = larger(points_.dimensions, travelers_.dimensions);
    for (const Argument& more : describe_space(boundary_of(options), precision, own))
      arguments.push_back(more);
    dimensions_ = ranks.agree(arguments, own);

    rank_tree_ =
        build_rank_tree(ranks, call.device, scratch(), scratch(), points_, cell, dimensions_);
  }

  /// Collective. Each row visits those of the ranks below `end` that it may reach within `limit`.
  void gather(Scalar limit, int32_t end) {
    Collective& ranks = call_.ranks;
    ranks.attempt([&] {
      const RouterBelow<Scalar> router{{.rank_tree = rank_tree_,
                                        .queries = travelers_,
                                        .radius = limit,
                                        .rule = {.is_key = true},
                                        .metric = metric_},
                                       end};
      routing_ = plan_routes(call_.device, scratch(), scratch(), router, {}, ranks.size());
    });
    visitors_ = ranks.announce(routing_.shares);
    for (const Share& share : visitors_)
      first_owned_ += share.rank < ranks.rank() ? share.count : 0;
    ranks.channel().traffic.queries_sent = routing_.departures.rows;
    ranks.channel().traffic.query_copies = routing_.departures.copies;
    ranks.attempt([&] {
      if (rows() > max_rows) {
        fail(ranks.call(), owned(), " points have ", ghosts(), " more within reach; there may be ",
             max_rows, " in all");
      }
      coordinates_ = carve_array<Scalar>(scratch(), rows() * dimensions_);
      call_.device.copy(coordinates_ + first_owned_ * dimensions_, travelers_.data,
                        owned() * dimensions_ * sizeof(Scalar));
    });
    forward(coordinates_, dimensions_);
  }

  /// Collective. Sets the ghosts' rows of a packed array to their owners'.
  template <class T>
  void forward(T* values, int64_t columns = 1) {
    const size_t row_bytes = columns * sizeof(T);
    T* leaving = nullptr;
    T* arriving = nullptr;
    call_.ranks.attempt([&] {
      leaving = copies_of(values, columns);
      arriving = carve_array<T>(scratch(), ghosts() * columns);
    });
    call_.exchange.run({{leaving, routing_.shares, arriving, visitors_, row_bytes}});
    call_.ranks.attempt([&] {
      call_.device.copy(values, arriving, first_owned_ * row_bytes);
      call_.device.copy(values + (first_owned_ + owned()) * columns,
                        arriving + first_owned_ * columns, (ghosts() - first_owned_) * row_bytes);
    });
  }

  /// The rows of a packed array that travel, in the order of `routing().shares`.
  template <class T>
  T* copies_of(T* values, int64_t columns = 1) {
    const Routes& routes = routing_.routes;
    T* copies = carve_array<T>(scratch(), routes.copies * columns);
    pack_field(call_.device, packed_field(values + first_owned_ * columns, owned(), columns),
               ChosenRows{.list = routes.rows, .count = routes.copies}, copies);
    return copies;
  }

  int64_t first_owned() const { return first_owned_; }
  int64_t owned() const { return travelers_.rows; }
  int64_t ghosts() const { return end_of(visitors_); }
  int64_t rows() const { return owned() + ghosts(); }
  const Routing& routing() const { return routing_; }
  const Shares& visitors() const { return visitors_; }
  Scratch& scratch() { return *scratch_; }

  PointSet own_points() const { return set_of(points_.data, points_.rows); }

  PointSet rows_from(int64_t first) const {
    return set_of(coordinates_ + first * dimensions_, rows() - first);
  }

  /// For a call on this rank alone.
  ClusterOptions local(ClusterOptions options) {
    options.workspace = &scratch().nested();
    return options;
  }

 private:
  static constexpr Element precision = element_of<Scalar>();

  void read(const PointSet& points, const PointSet& queries, const ClusterOptions& options) {
    CheckedClouds checked;
    dispatch(call_.device.exec(), call_.ranks.call(), options.backend, [&](const Device& device) {
      checked = check_clouds(device.traits(), points, queries, options);
    });
    metric_ = metric_of<Scalar>(options.box,
                                larger(checked.points.dimensions, checked.queries.dimensions));
    const auto copy_of = [&](const PointSet& set, const CloudShape& shape) {
      const Clouds<Scalar> copy =
          scratch()
              .carve([&](Carver& carver) { return Input<Scalar>(carver, set, shape, true); })
              .read(call_.device);
      move_into_box(call_.device, copy, metric_);
      return copy;
    };
    points_ = copy_of(points, checked.points);
    travelers_ = queries.coordinates.given() ? copy_of(queries, checked.queries) : points_;
  }

  PointSet set_of(const Scalar* rows, int64_t count) const {
    return {rows_at(const_cast<Scalar*>(rows), {count, dimensions_}, dimensions_)};
  }

  Call<ExecutionSpace>& call_;
  std::optional<Scratch> scratch_;
  Clouds<Scalar> points_;
  Clouds<Scalar> travelers_;
  PointMetric<Scalar> metric_;
  int64_t dimensions_ = 0;
  RankTree rank_tree_;

  Routing routing_;
  Shares visitors_;
  int64_t first_owned_ = 0;
  Scalar* coordinates_ = nullptr;
};

}  // namespace plesio::detail::mpi
