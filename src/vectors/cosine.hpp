// The cosine of two vectors of any finite length.
#pragma once

#include <cmath>

#include "vectors/lanes.hpp"

namespace plesio::detail::vectors {

/// The sum of squares, kept above zero unless the vector is zero.
template <class Lanes, class Value>
PLESIO_INLINE Widened<Value> squared_norm_of(const Lanes& lanes, const Value* row, int dimensions) {
  using Scalar = Widened<Value>;
  const Scalar sum = lanes.sum(dimensions, [&](int64_t c) { return square(widen(row[c])); });
  if (sum != 0) return sum;
  const int nonzero = lanes.sum(dimensions, [&](int64_t c) { return widen(row[c]) != 0 ? 1 : 0; });
  return nonzero == 0 ? Scalar{0} : Scalar{0x1p-126F};
}

/// The product of two such squared norms is a normal float, and the sums lose nothing to underflow.
template <class Scalar>
PLESIO_INLINE bool is_moderate(Scalar squared_norm) {
  return squared_norm >= 0x1p-60F && squared_norm <= 0x1p60F;
}

/// The root of a rounded square is exact, so a vector's cosine with itself is 1.
template <class Scalar>
PLESIO_INLINE Scalar cosine_from(Scalar dot, Scalar squared_norm, Scalar other_squared_norm) {
  return clamp<Scalar>(dot / std::sqrt(product(squared_norm, other_squared_norm)), -1, 1);
}

/// In double, which no product of four floats can leave, and by one thread. Neither may be zero.
template <class Scalar, class Value>
PLESIO_INLINE Scalar cosine_in_double(const Scalar* a, const Value* b, int dimensions) {
  double dot = 0;
  double a_squared = 0;
  double b_squared = 0;
#if defined(__CUDA_ARCH__)
#pragma unroll 1  // This rare loop must not take registers from the kernel around it.
#endif
  for (int c = 0; c < dimensions; ++c) {
    dot += product<double>(a[c], widen(b[c]));
    a_squared += square<double>(a[c]);
    b_squared += square<double>(widen(b[c]));
  }
  return static_cast<Scalar>(cosine_from(dot, a_squared, b_squared));
}

}  // namespace plesio::detail::vectors
