#pragma once

#include <plesio/detail/lanes/array.hpp>
#include <plesio/detail/numeric.hpp>
#include "runtime/device.hpp"
#include "runtime/portable/kokkos.hpp"
#include "runtime/stop_flag.hpp"
#include "runtime/vectorize.hpp"

namespace plesio::detail {

struct KokkosAtomics {
  template <class T>
  PLESIO_INLINE static T add(T* target, T value) {
    return Kokkos::atomic_fetch_add(target, value);
  }
  template <class T>
  PLESIO_INLINE static T min(T* target, T value) {
    return Kokkos::atomic_fetch_min(target, value);
  }
  template <class T>
  PLESIO_INLINE static T max(T* target, T value) {
    return Kokkos::atomic_fetch_max(target, value);
  }
  template <class T>
  PLESIO_INLINE static T bit_or(T* target, T value) {
    return Kokkos::atomic_fetch_or(target, value);
  }
};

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

/// Runs `size` items at a time. A test before each item would keep their loop from vectorizing.
template <class Step>
struct InPieces {
  PLESIO_INLINE void operator()(int64_t piece) const {
    if (stop.is_set()) return;
    const int64_t end = smaller(count, (piece + 1) * size);
    for (int64_t i = piece * size; i < end; ++i) step(i);
  }

  Step step;
  int64_t count;
  int64_t size;
  StopFlag stop;
};

template <class Kernel, class Team>
struct UnlessStopped {
  PLESIO_INLINE void operator()(const Team& team) const {
    if (!stop.is_set()) kernel(team);
  }

  Kernel kernel;
  StopFlag stop;
};

/// The portable back end: a Kokkos execution space instance. See Device.
template <class ExecutionSpace>
class PortableDevice : public Device {
 public:
  using Atomics = KokkosAtomics;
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

  template <class Step>
  void for_each(const char* label, int64_t count, const Step& step) const {
    if (count <= 0) return;
    if constexpr (is_host) {
      const int64_t pieces = traits().processors * (stop_.exists() ? stops_per_thread : 1);
      const int64_t size = divide_up(count, pieces);
      Kokkos::parallel_for(label, Range(exec_, 0, divide_up(count, size)),
                           InPieces<Step>{step, count, size, stop_});
      stop_.throw_if_set();
    } else {
      Kokkos::parallel_for(label, Range(exec_, 0, count), step);
    }
  }

  template <class Step>
  void reduce(const char* label, int64_t count, const Step& step, typename Step::Value* result,
              void* /*spare*/) const {
    const auto lock = lock_host_scratch();
    Kokkos::parallel_reduce(label, Range(exec_, 0, count), Accumulate<Step>{step},
                            JoinedBy<Step, Memory>{result});
  }

  /// On a host, a team must be one thread: several might disagree on whether to stop.
  template <class Policy, class Kernel>
  void launch(const char* label, const Policy& teams, const Kernel& kernel) const {
    const auto lock = lock_host_scratch();
    if constexpr (is_host) {
      Kokkos::parallel_for(label, teams,
                           UnlessStopped<Kernel, typename Policy::member_type>{kernel, stop_});
      stop_.throw_if_set();
    } else {
      Kokkos::parallel_for(label, teams, kernel);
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
  // A kernel that runs for an hour still stops within a second, and the tests cost microseconds.
  static constexpr int64_t stops_per_thread = 4096;

  const ExecutionSpace& exec_;
  StopFlag stop_;
};

// Expands to the including file's PLESIO_INSTANTIATE_FOR(Device, Scalar) for each combination.
#define PLESIO_FOR_EACH_SCALAR(Space)                  \
  PLESIO_INSTANTIATE_FOR(PortableDevice<Space>, float) \
  PLESIO_INSTANTIATE_FOR(PortableDevice<Space>, double)
#define PLESIO_FOR_EACH_DEVICE_AND_SCALAR PLESIO_FOR_EACH_SPACE(PLESIO_FOR_EACH_SCALAR)

#define PLESIO_DECLARE(Space) extern template class PortableDevice<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_DECLARE)
#undef PLESIO_DECLARE

}  // namespace plesio::detail
