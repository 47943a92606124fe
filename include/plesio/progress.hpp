#pragma once

#include <cstdint>
#include <functional>

namespace plesio {

/// How far a long call has come. Each stage ends with `done == total`.
struct Progress {
  const char* stage;  ///< Such as "centroids" or "linking". The manual lists each call's.
  std::int64_t done;  ///< Iterations, vectors, points or edges.
  std::int64_t total;
};

/// Runs on the calling thread. Throwing from it cancels the call, which then changes nothing.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace plesio
