#pragma once

#include <atomic>
#include <cstddef>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

/// A block takes no more shared memory than this. Tests lower it to run the paths of smaller GPUs.
inline std::atomic<size_t> shared_bytes_cap = largest<size_t>;

}  // namespace plesio::detail
