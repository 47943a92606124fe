// Steps that work on one row at a time are written over "lanes": a single thread on the portable
// back end, a warp on the native one. `for_each_row(device, label, count, step)` calls
// `step(lanes, i)`, and both kinds of lanes sum in the order of the distance contract.
#pragma once

#include <cmath>

#include "runtime/devices.hpp"
#include "runtime/distance.hpp"
#include "vectors/rows.hpp"

namespace plesio::detail::vectors {

/// Defined in cuda/support.cuh and portable/support.hpp.
template <class Step>
void for_each_row(const CudaDevice& device, const char* label, int64_t count, const Step& step);
template <class Space, class Step>
void for_each_row(const PortableDevice<Space>& device, const char* label, int64_t count,
                  const Step& step);

struct OneLane {
  /// True for the one lane that writes what all have computed.
  PLESIO_INLINE bool leads() const { return true; }

  template <class Body>
  PLESIO_INLINE void each(int64_t count, const Body& body) const {
    for (int64_t c = 0; c < count; ++c) body(c);
  }

  template <class Term>
  PLESIO_INLINE auto sum(int64_t count, const Term& term) const {
    using Scalar = decltype(term(int64_t{}));
    Scalar partial[partial_sums] = {};
    int64_t first = 0;
    for (; first + partial_sums <= count; first += partial_sums) {
      PLESIO_UNROLL
      for (int i = 0; i < partial_sums; ++i) partial[i] += term(first + i);
    }
    if (first < count) {
      PLESIO_UNROLL
      for (int i = 0; i < partial_sums; ++i) {
        if (first + i < count) partial[i] += term(first + i);
      }
    }
    return add_partial_sums(partial);
  }

  /// Writes the sum of the terms before each.
  template <class Term>
  PLESIO_INLINE void offsets(int64_t count, const Term& term, int32_t* to) const {
    int32_t before = 0;
    for (int64_t c = 0; c < count; ++c) {
      to[c] = before;
      before += term(c);
    }
  }
};

template <class Lanes, class Value>
PLESIO_INLINE bool all_finite(const Lanes& lanes, const Value* row, int dimensions) {
  // Zero times a NaN or an infinity is NaN.
  return lanes.sum(dimensions, [&](int64_t c) { return widen(row[c]) * 0; }) == 0;
}

template <class Lanes, class Value>
PLESIO_INLINE Widened<Value> norm_of(const Lanes& lanes, const Value* row, int dimensions) {
  return std::sqrt(lanes.sum(dimensions, [&](int64_t c) { return square(widen(row[c])); }));
}

}  // namespace plesio::detail::vectors
