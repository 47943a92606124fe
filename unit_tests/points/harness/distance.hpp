// The distance of two points, for the brute force. It shares no code with the library.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "points/harness/problem.hpp"

namespace plesio::test {

template <class Scalar>
Scalar apart_on_a_ring(Scalar a, Scalar b, Scalar length) {
  const auto reduced = [&](Scalar x) {
    const Scalar rest = std::fmod(x, length);
    return rest < 0 ? std::fmod(rest + length, length) : rest;
  };
  const Scalar apart = std::abs(reduced(a) - reduced(b));
  return std::min(apart, length - apart);
}

template <class Scalar>
Scalar distance_of(const double* a, const double* b, int dimensions, Norm norm,
                   const PeriodicBox& box = {}) {
  const auto term = [&](int c) {
    if (c >= dimensions) return Scalar{0};
    const auto from = static_cast<Scalar>(a[c]);
    const auto to = static_cast<Scalar>(b[c]);
    const bool wraps = !box.lengths.empty() && box.lengths[c] != infinity;
    const Scalar apart = wraps ? apart_on_a_ring(from, to, static_cast<Scalar>(box.lengths[c]))
                               : std::abs(from - to);
    return norm == Norm::l2 ? apart * apart : apart;
  };
  if (norm == Norm::linf) {
    Scalar most = 0;
    for (int c = 0; c < dimensions; ++c)
      most = std::isnan(term(c)) ? term(c) : std::max(most, term(c));
    return most;
  }
  if (dimensions <= 3) return (term(0) + term(1)) + term(2);

  std::array<Scalar, 32> sums = {};
  for (int c = 0; c < dimensions; ++c) sums[c % 32] += term(c);
  for (std::size_t pairs = 16; pairs > 0; pairs /= 2) {
    for (std::size_t i = 0; i < pairs; ++i) sums[i] = sums[2 * i] + sums[2 * i + 1];
  }
  return sums[0];
}

}  // namespace plesio::test
