#pragma once

#include <plesio/detail/search/matches.hpp>
#include <plesio/detail/search/wide.hpp>

namespace plesio::detail {

/// The kernel of callbacks under a wide metric. A set of lanes serves one query. See Occupancy.
template <LaneModel Lanes, class Scalar, class Callee>
struct VisitWideMatches {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = 4, .loops = false};

  PLESIO_INLINE int64_t items() const { return search.set.queries.rows; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    const Query<Scalar> query = search.set.query(static_cast<int32_t>(item), search.sorted_queries);
    if (!query.can_match()) return;
    const auto point = WidePoint<Scalar>::of(search.set, query);
    each_wide_match(lanes, search.tree, NearWidePoint<Scalar>{search.set.metric, point}, query,
                    [&](int32_t index, Scalar distance) {
                      if (search.set.excludes(query.point.index, index)) return Next::go_on;
                      return callee.visit({}, {query.row, index, distance, {}});
                    });
  }

  MatchSearch<Scalar> search;
  Callee callee;
};

/// `visit_matches` under any metric, for a visitor without a State.
template <LaneModel Lanes, class Scalar, class Callee, class Launch>
void call_back_matches(const MatchSearch<Scalar>& search, const Callee& callee,
                       const Launch& launch) {
  if (!search.is_wide()) return visit_matches<Lanes>(search, callee, launch);
  const VisitWideMatches<Lanes, Scalar, Callee> kernel{search, callee};
  launch(kernel, Workers{kernel.items()});
}

}  // namespace plesio::detail
