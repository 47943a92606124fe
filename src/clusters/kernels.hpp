// The searches that clusters have, and the one call that runs any of them.
#pragma once

#include <variant>

#include "clusters/count.hpp"
#include "clusters/histogram.hpp"
#include "clusters/link.hpp"
#include "clusters/nearest.hpp"
#include "runtime/simd/host.hpp"

namespace plesio::detail::clusters {

template <class Scalar>
using Task = std::variant<CountNeighbors<Scalar>, GroupLeaves<Scalar>, LinkLeaves<Scalar>,
                          FindStrangers<Scalar>, BinPairs<Scalar>>;

template <class Scalar>
struct Walk {
  const Space<Scalar>& space;
  Task<Scalar> task;
  Span leaves;          // Of the queries.
  int32_t* is_refused;  // Set by a leaf that reaches more than `most_images`.
};

void walk_by_simd(const SimdHost& host, InEitherPrecision<Walk> walk);

/// Compiled for each Device, in float and double.
template <class Device, class Scalar>
void launch(const Device& device, const char* label, const Walk<Scalar>& walk);

}  // namespace plesio::detail::clusters
