// A batch whose cells and offsets only the device can read.
#pragma once

#include "grid/survey.hpp"

namespace plesio::detail::pairs {

/// The shapes have been checked, and the values have not. One cell for all has a stride of zero.
struct DeviceStructures {
  /// Of one structure, as the caller gave it.
  PLESIO_INLINE Vector3<double> vector(int64_t structure, int axis) const {
    const auto entry = [&](int c) {
      if (c >= axes) return 0.0;
      return cells[structure * cell_strides[0] + axis * cell_strides[1] + c * cell_strides[2]];
    };
    return {entry(0), entry(1), entry(2)};
  }

  PLESIO_INLINE bool is_periodic(int64_t structure, int axis) const {
    if (axis >= axes) return false;
    if (flags.data == nullptr) return (periodic_axes >> axis & 1) != 0;
    const int64_t at = structure * flag_strides[0] + axis * flag_strides[1];
    return flags_are_bytes ? static_cast<const unsigned char*>(flags.data)[at] != 0
                           : flags[at] != 0;
  }

  /// Only if no `is_out_of_order`.
  PLESIO_INLINE int32_t start(int64_t structure) const {
    if (structure == count) return atoms;
    if (offsets.data != nullptr) return static_cast<int32_t>(offsets[structure]);
    if (batch.data == nullptr) return 0;
    return partition_point(0, atoms, [&](int32_t i) { return batch[i] < structure; });
  }

  /// For each k up to `entries()`.
  PLESIO_INLINE bool is_out_of_order(int64_t k) const {
    if (batch.data != nullptr) {
      return k < atoms && (batch[k] < (k == 0 ? 0 : batch[k - 1]) || batch[k] >= count);
    }
    if (offsets.data == nullptr || k > count) return false;
    return (k == 0 ? offsets[0] != 0 : offsets[k] < offsets[k - 1]) ||
           (k == count && offsets[k] != atoms);
  }

  int64_t entries() const { return larger<int64_t>(atoms, count + int64_t{1}); }

  /// These two have a stride of one, and are indexed by the strides below.
  Reals cells;
  Integers flags;
  Integers offsets;
  Integers batch;
  int64_t cell_strides[3] = {};
  int64_t flag_strides[2] = {};
  bool flags_are_bytes = false;
  /// Without flags, a bit for each.
  int periodic_axes = 0;
  /// The vectors of a cell.
  int axes = 0;
  int32_t count = 1;
  int32_t atoms = 0;
};

/// BoundParticles, with offsets or a batch in the place of sizes.
struct BoundStructures : BoundParticles {
  PLESIO_INLINE Value operator()(int64_t k) const {
    Value value = k < structures.atoms ? BoundParticles::operator()(k) : identity();
    if (structures.is_out_of_order(k))
      value.first_bad_size = static_cast<int32_t>(smaller<int64_t>(k, nobody - 1));
    return value;
  }

  DeviceStructures structures;
};

}  // namespace plesio::detail::pairs
