// Point searches from plain arguments to results, on any Device. Every front end enters here.
//
// A front end makes room for results in a function, which runs once the request has passed its
// checks.
#pragma once

#include <functional>
#include <memory>

#include "api/points/checks.hpp"
#include "api/points/padding.hpp"
#include "api/points/stored_points.hpp"
#include "runtime/faults.hpp"

namespace plesio::detail {

template <class Device, class Scalar>
struct PointApi {
  using Target = SearchTarget<Scalar>;

  static void find_neighbors(const Device& device, const Target& target,
                             const PointRequest& request,
                             const std::function<NeighborViews(const CheckedRequest&)>& provide,
                             Reporting reporting, const Filler& filler = {});

  /// `provide` is also told how many matches there are.
  static void find_matches(
      const Device& device, const Target& target, const PointRequest& request,
      const std::function<MatchLists<Scalar>(const CheckedRequest&, int64_t)>& provide);

  static void count(const Device& device, const Target& target, const PointRequest& request,
                    const std::function<Array(const CheckedRequest&)>& provide,
                    Reporting reporting);

  static void visit(const Device& device, const Target& target, const PointRequest& request,
                    const Callback<Scalar>& callback, Reporting reporting);

  static void store(const Device& device, const PointSet& points, const Boundary& boundary,
                    const PointIndexOptions& options, Reporting reporting,
                    std::shared_ptr<StoredPoints<Scalar>>& stored);
};

}  // namespace plesio::detail
