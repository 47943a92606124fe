// Point searches from checked arguments to results, for one back end. They need no Kokkos.
#pragma once

#include <functional>
#include <memory>

#include "core/faults.hpp"
#include "points/checks.hpp"
#include "points/padding.hpp"
#include "points/stored_points.hpp"

namespace plesio::detail {

template <class Scalar>
struct MatchArrays {
  int64_t* offsets;
  int32_t* indices;
  Scalar* squared_distances;  // Null unless wanted.
  Shift* shifts;              // Null without a periodic cell.
};

template <class Device, class Scalar>
struct Pipeline {
  /// Returns room for this many matches.
  using Reserve = std::function<MatchArrays<Scalar>(int64_t)>;

  static void find_neighbors(const Device& device, const Searched<Scalar>& searched,
                             const Problem& problem, const NeighborViews& results,
                             Reporting reporting, const Filler& filler = {});

  static void find_matches(const Device& device, const Searched<Scalar>& searched,
                           const Problem& problem, const Reserve& reserve);

  static void store(const Device& device, const PointSet& points, const Cell& cell,
                    const PointIndexOptions& options, Reporting reporting,
                    std::shared_ptr<StoredPoints<Scalar>>& stored);
};

}  // namespace plesio::detail
