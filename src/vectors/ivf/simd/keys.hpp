#pragma once

#include "vectors/ivf/scan.hpp"

namespace plesio::detail::ivf {

/// `Scan::key` for all slots of a block, on a host. Returns the slots whose key is at most `limit`.
using FindKeys = uint32_t (*)(const Scan& scan, const float* table, const Probe& probe,
                              int32_t block, float limit, float* keys);

FindKeys simd_keys_for(int bits);

}  // namespace plesio::detail::ivf
