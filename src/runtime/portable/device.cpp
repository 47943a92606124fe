#include "runtime/portable/device.hpp"

#include "runtime/host_steps.hpp"
#include "runtime/portable/radix_sort.hpp"

namespace plesio::detail {
namespace {

template <class MemorySpace>
using Bytes = Kokkos::View<char*, MemorySpace, Kokkos::MemoryUnmanaged>;

template <class ToSpace, class FromSpace, class ExecutionSpace>
void copy_bytes(const PortableDevice<ExecutionSpace>& device, void* to, const void* from,
                size_t bytes) {
  if (bytes == 0) return;
  if constexpr (is_host_space<ExecutionSpace>) {
    copy_on_host(device.loop(), to, from, bytes);
  } else {
    Kokkos::deep_copy(device.exec(), Bytes<ToSpace>(static_cast<char*>(to), bytes),
                      Bytes<FromSpace>(static_cast<char*>(const_cast<void*>(from)), bytes));
  }
}

template <class ExecutionSpace>
DeviceTraits traits_of(const ExecutionSpace& exec, const char* call) {
  constexpr bool is_host = is_host_space<ExecutionSpace>;
  constexpr int threads_per_multiprocessor = 2048;
  const Threads* other = is_host ? UseThreads::current() : nullptr;
  const int threads = other != nullptr ? other->count() : static_cast<int>(exec.concurrency());
  return {.call = call,
          .memory_space = ExecutionSpace::memory_space::name(),
          .backend = Backend::portable,
          .is_host = is_host,
          .processors = is_host ? threads : larger(1, threads / threads_per_multiprocessor)};
}

struct ExclusiveSum {
  using value_type = int64_t;

  PLESIO_INLINE void operator()(int64_t i, int64_t& sum, bool is_final) const {
    const int64_t value = values[i];
    if (is_final) values[i] = sum;
    sum += value;
  }

  int64_t* values;
};

}  // namespace

template <class ExecutionSpace>
void KokkosThreads<ExecutionSpace>::run([[maybe_unused]] int workers,
                                        [[maybe_unused]] int64_t tasks,
                                        [[maybe_unused]] const Task& task) const {
  if constexpr (is_host_space<ExecutionSpace>) {
    TaskQueue queue(workers, tasks, task);
    Kokkos::RangePolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Static>> each(exec_, 0, workers);
    Kokkos::parallel_for("plesio::work", each.set_chunk_size(1), Work{&queue});
    fence(exec_);
  }
}

template <class ExecutionSpace>
PortableDevice<ExecutionSpace>::PortableDevice(const ExecutionSpace& exec, const char* call,
                                               StopFlag stop)
    : Device(traits_of(exec, call), allocator(exec)),
      exec_(exec),
      stop_(stop),
      kokkos_threads_(exec) {}

template <class ExecutionSpace>
Allocator PortableDevice<ExecutionSpace>::allocator(const ExecutionSpace& exec) {
  return [&exec](size_t bytes, const char* label) {
    using Block = Kokkos::View<char*, Memory>;
    const auto block = std::make_shared<Block>(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), bytes);
    if (is_host) prefer_huge_pages(block->data(), bytes);
    return std::shared_ptr<void>(block, block->data());
  };
}

template <class ExecutionSpace>
Allocator PortableDevice<ExecutionSpace>::pinned_allocator() const {
  return [](size_t bytes, const char* label) {
    const auto block = std::make_shared<Kokkos::View<char*, PinnedSpace>>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), bytes);
    return std::shared_ptr<void>(block, block->data());
  };
}

template <class ExecutionSpace>
void PortableDevice<ExecutionSpace>::clear(void* memory, size_t bytes) const {
  if (bytes == 0) return;
  if constexpr (is_host) {
    copy_on_host(loop(), memory, nullptr, bytes);
  } else {
    Kokkos::deep_copy(exec_, Bytes<Memory>(static_cast<char*>(memory), bytes), char{0});
  }
}

template <class ExecutionSpace>
void PortableDevice<ExecutionSpace>::copy(void* to, const void* from, size_t bytes) const {
  copy_bytes<Memory, Memory>(*this, to, from, bytes);
}

template <class ExecutionSpace>
void PortableDevice<ExecutionSpace>::upload(void* to, const void* host, size_t bytes) const {
  copy_bytes<Memory, Kokkos::HostSpace>(*this, to, host, bytes);
  wait();
}

template <class ExecutionSpace>
void PortableDevice<ExecutionSpace>::download(void* host, const void* from, size_t bytes) const {
  copy_bytes<Kokkos::HostSpace, Memory>(*this, host, from, bytes);
  wait();
}

template <class ExecutionSpace>
size_t PortableDevice<ExecutionSpace>::spare_bytes(int64_t count) const {
  return is_host ? host_spare_bytes(traits().processors, count)
                 : RadixSort<ExecutionSpace>::spare_bytes(traits(), count);
}

template <class ExecutionSpace>
uint64_t* PortableDevice<ExecutionSpace>::sort(uint64_t* keys, uint64_t* other, int32_t count,
                                               int begin_bit, int end_bit, void* spare) const {
  if constexpr (is_host) {
    const Region region("plesio::sort");
    return sort_on_host(loop(), keys, other, count, begin_bit, end_bit, spare);
  } else {
    return RadixSort<ExecutionSpace>::sort(*this, keys, other, count, begin_bit, end_bit, spare);
  }
}

template <class ExecutionSpace>
void PortableDevice<ExecutionSpace>::scan(int64_t* values, int64_t count,
                                          [[maybe_unused]] void* spare) const {
  if constexpr (is_host) {
    scan_on_host(loop(), values, count, spare);
  } else {
    Kokkos::parallel_scan("plesio::scan", Range(exec_, 0, count), ExclusiveSum{values});
  }
}

#define PLESIO_INSTANTIATE(Space)      \
  template class KokkosThreads<Space>; \
  template class PortableDevice<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
