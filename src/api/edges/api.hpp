// Edge searches from plain arguments to results, on any Device. See api_impl.hpp.
#pragma once

#include <functional>

#include <plesio/detail/point_request.hpp>
#include <plesio/edge_options.hpp>
#include "api/pairs/table.hpp"
#include "runtime/faults.hpp"

namespace plesio::detail::pairs {

struct EdgeRequest {
  const PointSet& positions;
  const StructureViews& structures;
  const EdgeOptions& options;
  /// A bit for each periodic vector, if the structures have no flags.
  int periodic_axes = 0b111;
  /// Of a call on a GPU that has a capacity and a workspace. Any other throws at once.
  Reporting reporting = Reporting::next_call;
};

/// The last three may be null.
struct EdgeArrays {
  PairTable table;
  bool* mask;
  int64_t* count;
  int32_t* status;
};

/// Returns room for a number of edges, with a number of axes.
using ReserveEdges = std::function<EdgeArrays(int64_t, int)>;

template <class AnyDevice>
void search_edges(const AnyDevice& device, const EdgeRequest& request, const ReserveEdges& reserve);

}  // namespace plesio::detail::pairs
