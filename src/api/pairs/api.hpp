// Pair searches from plain arguments to results, on any Device. Every front end enters here.
// See api_impl.hpp.
#pragma once

#include <functional>

#include <plesio/detail/grid/grid.hpp>
#include "grid/list_state.hpp"
#include "grid/problem.hpp"

namespace plesio::detail {
class CudaDevice;
}

namespace plesio::detail::pairs {

/// The arguments of a pair search, as a caller gives them.
struct PairRequest {
  const PointSet& positions;
  const ParticleSystem& system;
  const PairOptions& options;
  /// For a search with one cutoff that reads the sites' keys, which a tree lacks.
  bool needs_bins = false;
};

template <class AnyDevice>
struct PairApi {
  static void build(const AnyDevice& device, const PairRequest& request, ListState& state);

  /// `list` may be null.
  static bool needs_rebuild(const AnyDevice& device, const PairRequest& request, ListState* list);

  static void search(const AnyDevice& device, const PairRequest& request,
                     const std::function<void(const AnySortedParticles&)>& visit);

  /// Writes the sorted particles' indices. `provide(count)` returns room for them.
  static void write_order(const AnyDevice& device, const PointSet& positions,
                          const ParticleSystem& system, double width,
                          const std::function<int32_t*(int32_t)>& provide);
};

extern template struct PairApi<CudaDevice>;

}  // namespace plesio::detail::pairs
