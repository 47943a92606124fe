#pragma once

#include <plesio/detail/lanes/array.hpp>
#include <plesio/detail/numeric.hpp>
#include "runtime/device.hpp"
#include "runtime/portable/kokkos.hpp"
#include "runtime/simd/host.hpp"
#include "runtime/threads.hpp"
#include "runtime/vectorize.hpp"

namespace plesio::detail {

#if defined(PLESIO_DEVICE_PASS)
#define PLESIO_ATOMIC(own_name, kokkos_name) Kokkos::kokkos_name
#else
#define PLESIO_ATOMIC(own_name, kokkos_name) HostAtomics::own_name
#endif

struct PortableAtomics {
  template <class T>
  PLESIO_INLINE static T add(T* target, T value) {
    return PLESIO_ATOMIC(add, atomic_fetch_add)(target, value);
  }

  template <class T>
  PLESIO_INLINE static T min(T* target, T value) {
    return PLESIO_ATOMIC(min, atomic_fetch_min)(target, value);
  }

  template <class T>
  PLESIO_INLINE static T max(T* target, T value) {
    return PLESIO_ATOMIC(max, atomic_fetch_max)(target, value);
  }

  template <class T>
  PLESIO_INLINE static T bit_or(T* target, T value) {
    return PLESIO_ATOMIC(bit_or, atomic_fetch_or)(target, value);
  }

  template <class T>
  PLESIO_INLINE static T load(T* source) {
    return PLESIO_ATOMIC(load, atomic_load)(source);
  }

  template <class T>
  PLESIO_INLINE static void store(T* target, T value) {
    PLESIO_ATOMIC(store, atomic_store)(target, value);
  }

  /// On a GPU, Kokkos's atomic load is a compare-and-swap, so all threads that look at one word
  /// would take turns.
  template <class T>
  PLESIO_INLINE static T peek(T* source) {
#if defined(PLESIO_DEVICE_PASS)
    return *static_cast<volatile T*>(source);
#else
    return load(source);
#endif
  }

  template <class T>
  PLESIO_INLINE static void poke(T* target, T value) {
#if defined(PLESIO_DEVICE_PASS)
    *static_cast<volatile T*>(target) = value;
#else
    store(target, value);
#endif
  }

  template <class T>
  PLESIO_INLINE static T compare_exchange(T* target, T expected, T value) {
    return PLESIO_ATOMIC(compare_exchange, atomic_compare_exchange)(target, expected, value);
  }

  PLESIO_INLINE static void fence() {
    PLESIO_ATOMIC(fence, memory_fence)();
  }
  PLESIO_INLINE static void pause() {
    PLESIO_ATOMIC(pause, load_fence)();
  }
};

#undef PLESIO_ATOMIC

/// A Kokkos reducer made from `Step::Value`, `Step::identity()` and `Step::join(a, b)`.
template <class Step, class MemorySpace>
struct JoinedBy {
  using reducer = JoinedBy;
  using value_type = typename Step::Value;
  using result_view_type = Kokkos::View<value_type, MemorySpace, Kokkos::MemoryUnmanaged>;

  PLESIO_INLINE void init(value_type& value) const { value = Step::identity(); }
  PLESIO_INLINE void join(value_type& into, const value_type& value) const {
    into = Step::join(into, value);
  }
#if KOKKOS_VERSION < 30700
  PLESIO_INLINE void join(volatile value_type& into, const volatile value_type& value) const {
    join(const_cast<value_type&>(into), const_cast<const value_type&>(value));
  }
#endif
  PLESIO_INLINE value_type& reference() const {
    return *result;
  }
  PLESIO_INLINE result_view_type view() const {
    return result_view_type(result);
  }
  PLESIO_INLINE bool references_scalar() const {
    return false;
  }

  value_type* result;
};

/// The threads of a host's execution space instance.
template <class ExecutionSpace>
class KokkosThreads final : public Threads {
 public:
  explicit KokkosThreads(const ExecutionSpace& exec)
      : exec_(exec), count_(static_cast<int>(exec.concurrency())) {}

  int count() const override { return count_; }
  void run(int workers, int64_t tasks, const Task& task) const override;

  struct Work {
    void operator()(int worker) const { queue->work(worker); }

    TaskQueue* queue;
  };

 private:
  const ExecutionSpace& exec_;
  int count_;
};

/// The portable back end: a Kokkos execution space instance. See Device.
template <class ExecutionSpace>
class PortableDevice : public Device {
 public:
  using Atomics = PortableAtomics;
  using Memory = typename ExecutionSpace::memory_space;
  using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<int64_t>, LightWeight>;
  using Teams = Kokkos::TeamPolicy<ExecutionSpace, LightWeight>;
  using Team = typename Teams::member_type;

  static constexpr bool is_host = is_host_space<ExecutionSpace>;
  using Lanes = std::conditional_t<is_host, ArrayLanes, TeamLanes<ExecutionSpace>>;

  /// Only a host heeds `stop`.
  PortableDevice(const ExecutionSpace& exec, const char* call, StopFlag stop = {});

  const ExecutionSpace& exec() const { return exec_; }
  StopFlag stop_flag() const { return stop_; }

  /// Kokkos allocations in the execution space's memory, which Kokkos Tools can see.
  static Allocator allocator(const ExecutionSpace& exec);

  /// The next three are for a host.
  HostLoop loop() const { return {threads(), stop_}; }
  bool uses_kokkos_threads() const { return other_threads_ == nullptr; }

  template <class Entry, class... Arguments>
  void on_simd(const char* label, const Entry& entry, const Arguments&... arguments) const {
    const Region region(label);
    entry(SimdHost{traits(), loop()}, arguments...);
  }

  /// Only a host heeds `load`.
  template <class Step>
  void for_each(const char* label, int64_t count, const Step& step, const Load& load = {}) const {
    if constexpr (is_host) {
      in_pieces(label, count, load,
                [&](int64_t first, int64_t end) { run_range(step, first, end); });
    } else if (count > 0) {
      Kokkos::parallel_for(label, Range(exec_, 0, count), step);
    }
  }

  /// The same for a step whose loops a host should vectorize.
  template <class Step>
  void for_each_vectorized(const char* label, int64_t count, const Step& step,
                           const Load& load = {}) const {
    if constexpr (is_host) {
      in_pieces(label, count, load, [&](int64_t first, int64_t end) {
        vectorized([&] { run_range(step, first, end); });
      });
    } else {
      for_each(label, count, step);
    }
  }

  template <class Step>
  void reduce(const char* label, int64_t count, const Step& step, typename Step::Value* result,
              void* /*spare*/) const {
    if constexpr (is_host) {
      auto total = Step::identity();
      std::mutex mutex;
      in_pieces(label, count, {}, [&](int64_t first, int64_t end) {
        auto part = Step::identity();
        for (int64_t i = first; i < end; ++i) part = Step::join(part, step(i));
        const std::scoped_lock lock(mutex);
        total = Step::join(total, part);
      });
      *result = total;
    } else {
      Kokkos::parallel_reduce(label, Range(exec_, 0, count), Accumulate<Step>{step},
                              JoinedBy<Step, Memory>{result});
    }
  }

  Allocator pinned_allocator() const override;
  void wait() const override { fence(exec_); }
  void clear(void* memory, size_t bytes) const override;
  void copy(void* to, const void* from, size_t bytes) const override;
  void upload(void* to, const void* host, size_t bytes) const override;
  void download(void* host, const void* from, size_t bytes) const override;
  size_t spare_bytes(int64_t count) const override;
  uint64_t* sort(uint64_t* keys, uint64_t* other, int32_t count, int begin_bit, int end_bit,
                 void* spare) const override;
  void scan(int64_t* values, int64_t count, void* spare) const override;

  template <class Step>
  struct Accumulate {
    PLESIO_INLINE void operator()(int64_t i, typename Step::Value& value) const {
      value = Step::join(value, step(i));
    }
    Step step;
  };

 private:
  const Threads& threads() const {
    return uses_kokkos_threads() ? kokkos_threads_ : *other_threads_;
  }

  template <class Body>
  static void run_range(const Body& step, int64_t first, int64_t end) {
    // No store can alias a copy, so its members stay in registers.
    const Body own = step;  // NOLINT(performance-unnecessary-copy-initialization)
    for (int64_t i = first; i < end; ++i) own(i);
  }

  template <class Body>
  void in_pieces(const char* label, int64_t count, const Load& load, const Body& body) const {
    const Region region(label);
    loop()(
        count, [&body](int /*worker*/, int64_t first, int64_t end) { body(first, end); }, load);
  }

  const ExecutionSpace& exec_;
  StopFlag stop_;
  KokkosThreads<ExecutionSpace> kokkos_threads_;
  const Threads* other_threads_ = is_host ? UseThreads::current() : nullptr;
};

// Expands to the including file's PLESIO_INSTANTIATE_FOR(Device, Scalar) for each combination.
#define PLESIO_FOR_EACH_SCALAR(Space)                  \
  PLESIO_INSTANTIATE_FOR(PortableDevice<Space>, float) \
  PLESIO_INSTANTIATE_FOR(PortableDevice<Space>, double)
#define PLESIO_FOR_EACH_DEVICE_AND_SCALAR PLESIO_FOR_EACH_SPACE(PLESIO_FOR_EACH_SCALAR)

#define PLESIO_DECLARE(Space)                 \
  extern template class KokkosThreads<Space>; \
  extern template class PortableDevice<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_DECLARE)
#undef PLESIO_DECLARE

}  // namespace plesio::detail
