// Where the results of a call go.
#pragma once

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::clusters {

/// All but the labels may be null.
struct GroupArrays {
  int32_t* labels = nullptr;
  int32_t* sizes = nullptr;
  int32_t* first_points = nullptr;
  bool* is_core = nullptr;
  float* probabilities = nullptr;
};

template <class Scalar>
struct EdgeArrays {
  int32_t* ends = nullptr;  // [edge][2]
  Scalar* squared_lengths = nullptr;
};

}  // namespace plesio::detail::clusters
