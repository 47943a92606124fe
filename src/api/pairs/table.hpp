// The pairs of a list as arrays, for callers who cannot write kernels. See table_impl.hpp.
#pragma once

#include <functional>

#include "grid/list_state.hpp"

namespace plesio::detail::pairs {

/// Packed arrays with a row for each pair. The last two are in the positions' precision, or null.
struct PairTable {
  int64_t* i;
  int64_t* j;
  int64_t* shifts;      // [pair][3]
  void* displacements;  // [pair][3]
  void* squared_distances;
};

struct TableRequest {
  const ListState& state;  // With compressed rows.
  const Array& positions;
  const ParticleSystem& system;
  const PairOptions& options;
  /// False if all stored pairs are known to be in reach, as just after a build without a skin.
  bool tests_reach;
  Workspace* workspace;
  /// Returns room for this many pairs.
  std::function<PairTable(int64_t)> reserve;
};

/// Writes the pairs in reach, row by row.
template <class AnyDevice>
void write_table(const AnyDevice& device, const TableRequest& request);

}  // namespace plesio::detail::pairs
