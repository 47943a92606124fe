#pragma once

#include <cuda_runtime.h>
#include <optional>

struct CUctx_st;  // NOLINT(readability-identifier-naming)

namespace plesio::detail {

/// The driver's context that this thread is bound to, or null.
CUctx_st* current_context();

/// Makes a GPU this thread's current one, and in the end gives the thread the context that it had.
///
/// A thread without a context reports GPU 0, and going back there by `cudaSetDevice` would open
/// one, which takes hundreds of megabytes from a GPU that the process may never use.
class CurrentGpu {
 public:
  explicit CurrentGpu(int ordinal);
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu();

  cudaError_t status() const { return status_; }

 private:
  std::optional<CUctx_st*> previous_;  // Empty if the GPU was current already.
  cudaError_t status_ = cudaSuccess;
};

}  // namespace plesio::detail
