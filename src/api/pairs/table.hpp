// The pairs of a list as arrays, for callers who cannot write kernels. See table_impl.hpp.
#pragma once

#include <functional>

#include "grid/list_state.hpp"

namespace plesio::detail::pairs {

/// Packed arrays with a row for each pair. The last two are in the positions' precision, or null.
struct PairTable {
  template <class Scalar>
  PLESIO_INLINE void write(int64_t place, const Pair<Scalar>& pair) const {
    write_scalars(place, pair);
    write_axes(shifts, place, pair.shift);
    if (displacements != nullptr) {
      write_axes(static_cast<Scalar*>(displacements), place, pair.displacement);
    }
  }

  template <class Scalar>
  PLESIO_INLINE void write_scalars(int64_t place, const Pair<Scalar>& pair) const {
    i[place] = pair.i;
    j[place] = pair.j;
    if (squared_distances != nullptr) {
      static_cast<Scalar*>(squared_distances)[place] = pair.squared_distance;
    }
  }

  template <class T, class Triple>
  PLESIO_INLINE void write_axes(T* column, int64_t place, const Triple& values) const {
    T* out = column + place * axes;
    out[0] = values.x;
    if (axes > 1) out[1] = values.y;
    if (axes > 2) out[2] = values.z;
  }

  int64_t* i;
  int64_t* j;
  int64_t* shifts;      // [pair][axis]
  void* displacements;  // [pair][axis]
  void* squared_distances;
  int axes;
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
