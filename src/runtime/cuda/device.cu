#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <map>
#include <mutex>

#include "runtime/cuda/device.hpp"
#include "runtime/cuda/shared_bytes_cap.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail {
namespace {

void check_call(const char* call, cudaError_t result, const char* label) {
  if (result != cudaSuccess) fail(call, "CUDA failed in ", label, ": ", cudaGetErrorString(result));
}

constexpr int scan_threads = 512;
constexpr int scan_items = 9;

/// One launch, where a scan over the whole device takes two.
__global__ void __launch_bounds__(scan_threads) scan_in_block(int64_t* values, int count) {
  using Scan = cub::BlockScan<int64_t, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const int first = static_cast<int>(threadIdx.x) * scan_items;
  int64_t own[scan_items];
#pragma unroll
  for (int k = 0; k < scan_items; ++k) own[k] = first + k < count ? values[first + k] : 0;
  Scan(storage).ExclusiveSum(own, own);
#pragma unroll
  for (int k = 0; k < scan_items; ++k) {
    if (first + k < count) values[first + k] = own[k];
  }
}

DeviceTraits traits_of(int ordinal, const char* call) {
  int processors = 0;
  check_call(call, cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, ordinal),
             "reading the device's properties");
  return {.call = call,
          .memory_space = "Cuda",
          .backend = Backend::native,
          .is_host = false,
          .processors = processors};
}

}  // namespace

CudaDevice::CudaDevice(int ordinal, cudaStream_t stream, const char* call, Allocator allocator)
    : Device(traits_of(ordinal, call), std::move(allocator)),
      stream_(stream),
      ordinal_(ordinal),
      current_(ordinal) {
  check(current_.status(), "selecting the device");
}

void CudaDevice::check(cudaError_t result, const char* label) const {
  check_call(traits().call, result, label);
}

size_t CudaDevice::most_shared_bytes() const {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal_),
        "plesio::most_shared_bytes");
  return std::min<size_t>(bytes, shared_bytes_cap);
}

void CudaDevice::allow_shared_bytes(const char* label, const void* kernel, size_t bytes) const {
  static std::mutex mutex;
  static std::map<std::pair<int, const void*>, size_t> allowances;
  const std::scoped_lock lock(mutex);
  size_t& allowed = allowances[{ordinal_, kernel}];
  if (bytes <= allowed) return;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes)),
        label);
  allowed = bytes;
}

bool CudaDevice::is_capturing() const {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream_, &status), "asking about the stream");
  return status != cudaStreamCaptureStatusNone;
}

bool CudaDevice::may_start_early(const void* kernel) const {
  thread_local int asked_ordinal = -1;
  thread_local bool can_wait = false;  // All kernels are compiled for the same architectures.
  if (asked_ordinal != ordinal_) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's properties");
    can_wait = attributes.ptxVersion >= 90;
    asked_ordinal = ordinal_;
  }
  return can_wait && !is_capturing();  // Graphs have such edges only from CUDA 12.3 on.
}

Allocator CudaDevice::pinned_allocator() const {
  const auto release = [ordinal = ordinal_](void* memory) {
    const CurrentGpu current(ordinal);  // The memory may outlive the call, and its thread.
    cudaFreeHost(memory);
  };
  return [release](size_t bytes, const char* /*label*/) -> std::shared_ptr<void> {
    void* memory = nullptr;
    if (cudaMallocHost(&memory, bytes) != cudaSuccess) return nullptr;
    return {memory, release};
  };
}

void CudaDevice::wait() const {
  check(cudaStreamSynchronize(stream_), "waiting for the stream");
}

void CudaDevice::clear(void* memory, size_t bytes) const {
  if (bytes != 0) check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
}

void CudaDevice::copy(void* to, const void* from, size_t bytes) const {
  if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
}

void CudaDevice::upload(void* to, const void* host, size_t bytes) const {
  copy(to, host, bytes);
  wait();
}

void CudaDevice::download(void* host, const void* from, size_t bytes) const {
  copy(host, from, bytes);
  wait();
}

size_t CudaDevice::spare_bytes(int64_t count) const {
  // A call asks several times, and CUB takes as long to answer as to launch a kernel.
  thread_local struct {
    int ordinal = -1;
    int64_t count = 0;
    size_t bytes = 0;
  } last;
  if (last.ordinal == ordinal_ && last.count == count) return last.bytes;

  size_t sort_bytes = 0;
  size_t scan_bytes = 0;
  cub::DoubleBuffer<uint64_t> keys;
  const auto sorted = static_cast<int32_t>(std::min<int64_t>(count, largest<int32_t>));
  check(cub::DeviceRadixSort::SortKeys(nullptr, sort_bytes, keys, sorted), "sizing a sort");
  check(cub::DeviceScan::ExclusiveSum(nullptr, scan_bytes, static_cast<int64_t*>(nullptr), count),
        "sizing a scan");
  last = {ordinal_, count,
          std::max({sort_bytes, scan_bytes, most_partial_results * largest_reduced_value})};
  return last.bytes;
}

uint64_t* CudaDevice::sort(uint64_t* keys, uint64_t* other, int32_t count, int begin_bit,
                           int end_bit, void* spare) const {
  size_t bytes = spare_bytes(count);
  cub::DoubleBuffer<uint64_t> buffers(keys, other);
  check(cub::DeviceRadixSort::SortKeys(spare, bytes, buffers, count, begin_bit, end_bit, stream_),
        "plesio::sort");
  return buffers.Current();
}

void CudaDevice::scan(int64_t* values, int64_t count, void* spare) const {
  if (count <= int64_t{scan_threads} * scan_items) {
    return launch("plesio::scan", scan_in_block, 1, scan_threads, 0, values,
                  static_cast<int>(count));
  }
  size_t bytes = spare_bytes(count);
  check(cub::DeviceScan::ExclusiveSum(spare, bytes, values, count, stream_), "plesio::scan");
}

}  // namespace plesio::detail
