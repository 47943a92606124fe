#pragma once

#include <plesio/detail/numeric.hpp>
#include "runtime/errors.hpp"

namespace plesio::detail::vectors {

/// What is learned on the device about new vectors. Each `first` is the first such new row.
struct Findings {
  static constexpr int64_t none = largest<int64_t>;

  int64_t first_not_finite = none;
  int64_t first_too_large = none;
  int64_t first_too_small = none;
  int64_t first_padding_id = none;
  int64_t largest_id = -1;
  int64_t least_id = 0;
};

inline void throw_findings(const char* call, const Findings& found) {
  if (found.first_not_finite < found.first_too_large) {
    fail(call, "vector ", found.first_not_finite,
         " has a NaN or infinite component; all must be finite");
  }
  if (found.first_too_large != Findings::none) {
    fail(call, "vector ", found.first_too_large,
         " has a component beyond 65504, the largest half; scale the vectors or store float32");
  }
  if (found.first_too_small != Findings::none) {
    fail(call, "vector ", found.first_too_small,
         " is too short for half to keep its direction; scale the vectors up or store float32");
  }
  if (found.first_padding_id != Findings::none) {
    fail(call, "the id of vector ", found.first_padding_id,
         " is -1, which pads results; give it any other");
  }
}

}  // namespace plesio::detail::vectors
