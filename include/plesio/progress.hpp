#pragma once

#include <cstdint>
#include <functional>

namespace plesio {

/// How far a long call has come. Each stage ends with `done == total`.
struct Progress {
  const char* stage;  ///< "centroids", "codebooks" or "adding".
  std::int64_t done;  ///< Iterations or vectors.
  std::int64_t total;
};

/// Runs on the calling thread. Throwing from it cancels the call, which then changes nothing.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace plesio
