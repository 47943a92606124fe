// CudaDevice's steps. Files that only launch kernels compile much faster without
// this one.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "runtime/cuda/atomics.cuh"
#include "runtime/cuda/device.hpp"

namespace plesio::detail {

inline constexpr int step_threads = 256;

template <class Step>
__global__ void __launch_bounds__(step_threads)
    for_each_kernel(int64_t count, const __grid_constant__ Step step) {
  const int64_t i = int64_t{blockIdx.x} * step_threads + threadIdx.x;
  if (i < count) step(i);
}

template <class Step>
__global__ void __launch_bounds__(step_threads)
    check_kernel(int64_t count, const __grid_constant__ Step step) {
  const int64_t i = int64_t{blockIdx.x} * step_threads + threadIdx.x;
  const bool fails = i < count && step.fails(i);
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  if (fails) step(i);
}

/// Blocks take turns in order and wait only for earlier turns, which running blocks have taken. So
/// they need not all be resident at once.
template <class Step>
__global__ void __launch_bounds__(step_threads)
    passes_kernel(Passes* passes, int64_t count, const __grid_constant__ Step step) {
  __shared__ int32_t turn;
  const auto blocks = static_cast<int32_t>(gridDim.x);
  const int32_t turns = passes->count * blocks;
  const CudaAtomics::Ref<int32_t> finished(passes->finished_blocks);
  while (turns != 0) {
    if (threadIdx.x == 0) {
      const int32_t own = turn = CudaAtomics::add(&passes->started_blocks, 1);
      while (own < turns && finished.load(cuda::memory_order_acquire) < own - own % blocks) {
        __nanosleep(100);
      }
    }
    __syncthreads();
    if (turn >= turns) return;
    const int64_t i = int64_t{turn % blocks} * step_threads + threadIdx.x;
    if (i < count) step(turn / blocks, i);
    __syncthreads();
    if (threadIdx.x == 0) finished.fetch_add(1, cuda::memory_order_release);
  }
}

template <class Step>
__global__ void __launch_bounds__(step_threads)
    reduce_kernel(int64_t count, const __grid_constant__ Step step, typename Step::Value* results) {
  using Value = typename Step::Value;
  using BlockReduce = cub::BlockReduce<Value, step_threads>;
  __shared__ typename BlockReduce::TempStorage storage;

  Value value = Step::identity();
  const int64_t stride = int64_t{gridDim.x} * step_threads;
  for (int64_t i = int64_t{blockIdx.x} * step_threads + threadIdx.x; i < count; i += stride) {
    value = Step::join(value, step(i));
  }
  value = BlockReduce(storage).Reduce(value, [](Value a, Value b) { return Step::join(a, b); });
  if (threadIdx.x == 0) results[blockIdx.x] = value;
}

/// The second stage of a reduction: the same join, over each block's result.
template <class Step>
struct PartialResults {
  using Value = typename Step::Value;

  __device__ static Value identity() { return Step::identity(); }
  __device__ static Value join(const Value& a, const Value& b) { return Step::join(a, b); }
  __device__ Value operator()(int64_t block) const { return values[block]; }

  const Value* values;
};

template <class Step>
void CudaDevice::for_each(const char* label, int64_t count, const Step& step) const {
  launch(label, for_each_kernel<Step>, divide_up(count, step_threads), step_threads, 0, count,
         step);
}

template <class Step>
void CudaDevice::check_each(const char* label, int64_t count, const Step& step) const {
  if (count == 0) return;
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const bool is_early = may_start_early(reinterpret_cast<const void*>(check_kernel<Step>));
  const cudaLaunchConfig_t config{
      .gridDim = dim3(static_cast<unsigned>(divide_up(count, step_threads))),
      .blockDim = dim3(step_threads),
      .stream = stream_,
      .attrs = &early,
      .numAttrs = is_early ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, check_kernel<Step>, count, step), label);
}

template <class Step>
void CudaDevice::for_each_pass(const char* label, Passes* passes, int64_t count,
                               const Step& step) const {
  launch(label, passes_kernel<Step>, divide_up(count, step_threads), step_threads, 0, passes, count,
         step);
}

template <class Step>
void CudaDevice::reduce(const char* label, int64_t count, const Step& step,
                        typename Step::Value* result, void* spare) const {
  using Value = typename Step::Value;
  static_assert(sizeof(Value) <= largest_reduced_value);
  const auto blocks = clamp<int64_t>(divide_up(count, 4 * step_threads), 1, most_partial_results);
  Value* partial = blocks == 1 ? result : static_cast<Value*>(spare);
  launch(label, reduce_kernel<Step>, blocks, step_threads, 0, count, step, partial);
  if (blocks == 1) return;
  launch(label, reduce_kernel<PartialResults<Step>>, 1, step_threads, 0, blocks,
         PartialResults<Step>{partial}, result);
}

}  // namespace plesio::detail
