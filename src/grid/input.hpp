// The caller's arrays as kernels read them, whatever their types and strides.
#pragma once

#include <plesio/detail/lattice.hpp>
#include "grid/problem.hpp"
#include "runtime/arrays.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {

/// Column c of a rank-2 array, as a rank-1 array.
inline Array column_of(Array array, int c) {
  const int64_t bytes = c * array.stride[1] * (is_wide(array) ? 8 : 4);
  if (array.data != nullptr) array.data = static_cast<char*>(array.data) + bytes;
  array.rank = 1;
  return array;
}

struct ParticleInput {
  PLESIO_INLINE Vector3<double> position(int64_t i) const {
    return {axes[0][i], dimensions > 1 ? axes[1][i] : 0, dimensions > 2 ? axes[2][i] : 0};
  }

  /// The radius or the type; zero with a single cutoff.
  PLESIO_INLINE double size(int64_t i) const {
    if (radii.data != nullptr) return radii[i];
    return types.data != nullptr ? static_cast<double>(types[i]) : 0;
  }

  PLESIO_INLINE static bool is_valid(const Vector3<double>& p) {
    return is_finite(p.x) && is_finite(p.y) && is_finite(p.z);
  }

  PLESIO_INLINE bool is_valid(double size) const { return size >= 0 && size <= largest_size; }

  Reals axes[3];
  Reals radii;
  Integers types;
  double largest_size = 0;
  int dimensions = 0;
};

/// The caller's excluded pairs, as kernels read them.
struct GivenExclusions {
  explicit GivenExclusions(const Array& excluded)
      : first(column_of(excluded, 0)), second(column_of(excluded, 1)) {}

  Integers first;
  Integers second;
};

/// Positions behind an accessor are first copied to `scratch`.
inline ParticleInput read_particles(const PairProblem& problem, Scratch& scratch) {
  Array positions = problem.positions.coordinates;
  if (const Packer& packer = problem.positions.packer; packer.pack != nullptr) {
    const int64_t bytes = positions.extent[0] * positions.extent[1] * (is_wide(positions) ? 8 : 4);
    positions.data = scratch.carve([&](Carver& carver) { return carver.take<char>(bytes); });
    positions.stride[0] = problem.dimensions;
    positions.stride[1] = 1;
    packer.pack(packer.exec, packer.source, positions.data);
  }

  ParticleInput input{.dimensions = problem.dimensions};
  for (int c = 0; c < problem.dimensions; ++c) input.axes[c] = Reals(column_of(positions, c));
  if (problem.types != 0) {
    input.types = Integers(problem.sizes);
    input.largest_size = problem.types - 1;
  } else if (problem.has_sizes()) {
    input.radii = Reals(problem.sizes);
    input.largest_size = longest_length(problem.precision);
  }
  return input;
}

/// Memory for the reductions, scans and sorts of one call.
struct SortScratch {
  static constexpr int result_bytes = 64;

  SortScratch(const Device& device, Scratch& scratch, int64_t most_items) {
    const auto bytes = static_cast<int64_t>(device.spare_bytes(most_items));
    scratch.carve([&](Carver& carver) {
      result = carver.take<char>(result_bytes);
      memory = carver.take<char>(bytes);
    });
  }

  /// Returns where on the device the result will be.
  template <class AnyDevice, class Step>
  const typename Step::Value* start_reduce(const AnyDevice& device, const char* label,
                                           int64_t count, const Step& step) const {
    static_assert(sizeof(typename Step::Value) <= result_bytes);
    auto* value = static_cast<typename Step::Value*>(result);
    device.reduce(label, count, step, value, memory);
    return value;
  }

  /// Reduces, and waits for the result.
  template <class AnyDevice, class Step>
  typename Step::Value reduce(const AnyDevice& device, const char* label, int64_t count,
                              const Step& step) const {
    return device.read(start_reduce(device, label, count, step));
  }

  void* result = nullptr;
  void* memory = nullptr;
};

}  // namespace plesio::detail::pairs
