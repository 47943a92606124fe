#pragma once

#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

/// Passes over some data, whose number only the device knows. It must start as all zeros.
struct Passes {
  int32_t count;
  int32_t started_blocks;  // These two are for `CudaDevice::for_each_pass`.
  int32_t finished_blocks;
};

}  // namespace plesio::detail
