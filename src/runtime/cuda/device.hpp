#pragma once

#include <cuda_runtime.h>

#include <plesio/detail/numeric.hpp>
#include "runtime/cuda/current_gpu.hpp"
#include "runtime/device.hpp"
#include "runtime/passes.hpp"

namespace plesio::detail {

struct CudaAtomics;
struct WarpLanes;

/// The native back end: one CUDA stream. Its GPU is the current one while this lives. See Device;
/// the members that run steps are defined in launch.cuh.
class CudaDevice final : public Device {
 public:
  using Atomics = CudaAtomics;
  using Lanes = WarpLanes;

  static constexpr bool is_host = false;

  CudaDevice(int ordinal, cudaStream_t stream, const char* call, Allocator allocator);

  int ordinal() const { return ordinal_; }
  cudaStream_t stream() const { return stream_; }

  /// Whether the stream is recording a graph, so that nothing may wait for it.
  bool is_capturing() const;

  /// For one block, once its kernel has asked for it.
  size_t most_shared_bytes() const;

  /// Lets a kernel have this much dynamic shared memory. It asks the driver only for more than the
  /// kernel has had on this GPU.
  void allow_shared_bytes(const char* label, const void* kernel, size_t bytes) const;

  /// Throws Error unless `result` is success.
  void check(cudaError_t result, const char* label) const;

  template <class Step>
  void for_each(const char* label, int64_t count, const Step& step) const;

  template <class Step>
  void for_each_vectorized(const char* label, int64_t count, const Step& step) const {
    for_each(label, count, step);
  }

  /// `step(i)` for each i that `step.fails(i)`. From compute capability 9.0 on, the tests run
  /// beside the stream's previous kernel, which must be Plesio's and write nothing that they read.
  template <class Step>
  void check_each(const char* label, int64_t count, const Step& step) const;

  /// `step(pass, i)` for each i < count, one pass after another, in a single launch.
  template <class Step>
  void for_each_pass(const char* label, Passes* passes, int64_t count, const Step& step) const;

  template <class Step>
  void reduce(const char* label, int64_t count, const Step& step, typename Step::Value* result,
              void* spare) const;

  template <class... Parameters, class... Arguments>
  void launch(const char* label, void (*kernel)(Parameters...), int64_t blocks, int threads,
              size_t shared_bytes, const Arguments&... arguments) const {
    if (blocks == 0) return;
    const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(blocks)),
                                    .blockDim = dim3(threads),
                                    .dynamicSmemBytes = shared_bytes,
                                    .stream = stream_,
                                    .attrs = nullptr,
                                    .numAttrs = 0};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), label);
  }

  Allocator pinned_allocator() const override;
  void wait() const override;
  void clear(void* memory, size_t bytes) const override;
  void copy(void* to, const void* from, size_t bytes) const override;
  void upload(void* to, const void* host, size_t bytes) const override;
  void download(void* host, const void* from, size_t bytes) const override;
  size_t spare_bytes(int64_t count) const override;
  uint64_t* sort(uint64_t* keys, uint64_t* other, int32_t count, int begin_bit, int end_bit,
                 void* spare) const override;
  void scan(int64_t* values, int64_t count, void* spare) const override;

 private:
  static constexpr int most_partial_results = 1024;
  static constexpr size_t largest_reduced_value = 64;

  /// Whether the kernel was compiled with the instruction that awaits its predecessor.
  bool may_start_early(const void* kernel) const;

  cudaStream_t stream_;
  int ordinal_;
  CurrentGpu current_;
};

}  // namespace plesio::detail
