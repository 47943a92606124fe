// A team of one thread with vector lanes: a warp on a GPU, a vector loop on a CPU.
#pragma once

#include "core/portable/device.hpp"

namespace plesio::detail {

/// Code outside these calls runs on every lane alike, and must not write to scratch memory.
template <class ExecutionSpace>
class Lanes {
 public:
  using Device = PortableDevice<ExecutionSpace>;
  using Team = typename Device::Team;

  static constexpr bool is_host = Device::is_host;

  static typename Device::Teams policy(const Device& device, int64_t teams, size_t scratch_bytes) {
    const int length = is_host ? 1 : smaller(32, Device::Teams::vector_length_max());
    return typename Device::Teams(device.exec(), static_cast<int>(teams), 1, length)
        .set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 2 * alignment));
  }

  /// `scratch_bytes` as given to `policy`.
  PLESIO_INLINE Lanes(const Team& team, size_t scratch_bytes) : team_(team) {
    auto* memory =
        static_cast<std::byte*>(team.team_scratch(0).get_shmem(scratch_bytes + 2 * alignment));
    memory += (0 - reinterpret_cast<std::uintptr_t>(memory)) % alignment;
    word_ = reinterpret_cast<uint32_t*>(memory);
  }

  PLESIO_INLINE std::byte* scratch() const {
    return reinterpret_cast<std::byte*>(word_) + alignment;
  }

  template <class Index, class Body>
  PLESIO_INLINE void each(Index count, const Body& body) const {
    // A reduction does not order its reads before later writes.
    if constexpr (!is_host) team_.team_barrier();
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team_, count), body);
    if constexpr (!is_host) team_.team_barrier();
  }

  /// `body(i)` for each set bit i.
  template <class Body>
  PLESIO_INLINE void each_in(uint32_t mask, const Body& body) const {
    if constexpr (is_host) {
      for (; mask != 0; mask &= mask - 1) body(lowest_bit(mask));
    } else {
      each(32, [&](int i) {
        if ((mask >> i & 1) != 0) body(i);
      });
    }
  }

  /// Bit i is `test(i)`, for i below `count`, which is at most 32.
  template <class Test>
  PLESIO_INLINE uint32_t vote(int count, const Test& test) const {
    return combine<Or>(count, [&](int i) { return static_cast<uint32_t>(test(i)) << i; });
  }

  template <class Make>
  PLESIO_INLINE uint32_t max(int count, const Make& value) const {
    return combine<Max>(count, value);
  }

  template <class Make>
  PLESIO_INLINE uint32_t min(int count, const Make& value) const {
    return ~max(count, [&](int i) { return ~value(i); });
  }

  /// `Value::join` of `value(i)` for each set bit i.
  template <class Value, class Make>
  PLESIO_INLINE Value join_in(uint32_t mask, const Make& value) const {
    Value result = Value::identity();
    if constexpr (is_host) {
      each_in(mask, [&](int i) { result = Value::join(result, value(i)); });
    } else {
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team_, 32),
          [&](int i, Value& partial) {
            if ((mask >> i & 1) != 0) partial = Value::join(partial, value(i));
          },
          JoinedBy<Value, Kokkos::HostSpace>{&result});
    }
    return result;
  }

  /// Runs `body()` on one lane, and gives its result to all.
  template <class T, class Body>
  PLESIO_INLINE T once(const Body& body) const {
    T result{};
    Kokkos::single(
        Kokkos::PerThread(team_), [&](T& value) { value = body(); }, result);
    return result;
  }

 private:
  static constexpr size_t alignment = 32;

  struct Or {
    PLESIO_INLINE static uint32_t join(uint32_t a, uint32_t b) { return a | b; }
    PLESIO_INLINE static void atomic(uint32_t* a, uint32_t b) { KokkosAtomics::bit_or(a, b); }
  };

  struct Max {
    PLESIO_INLINE static uint32_t join(uint32_t a, uint32_t b) { return larger(a, b); }
    PLESIO_INLINE static void atomic(uint32_t* a, uint32_t b) { KokkosAtomics::max(a, b); }
  };

  // GPU compilers turn atomics on one word into a single vote, which takes a quarter of the
  // instructions of Kokkos's vector reduction.
  template <class Operation, class Make>
  PLESIO_INLINE uint32_t combine(int count, const Make& value) const {
    if constexpr (is_host) {
      uint32_t result = 0;
      for (int i = 0; i < count; ++i) result = Operation::join(result, value(i));
      return result;
    } else {
      team_.team_barrier();
      Kokkos::single(Kokkos::PerThread(team_), [&] { *word_ = 0; });
      each(count, [&](int i) { Operation::atomic(word_, value(i)); });
      return *word_;
    }
  }

  const Team& team_;
  uint32_t* word_;
};

template <class ExecutionSpace, class Kernel>
struct OnLanes {
  PLESIO_INLINE void operator()(const typename Lanes<ExecutionSpace>::Team& team) const {
    const Lanes<ExecutionSpace> lanes(team, scratch_bytes);
    vectorized<Lanes<ExecutionSpace>::is_host>(
        [&] { kernel(lanes, team.league_rank(), team.league_size()); });
  }

  Kernel kernel;
  size_t scratch_bytes;
};

/// Runs `kernel(lanes, worker, workers)` once for each worker.
template <class ExecutionSpace, class Kernel>
void launch_lanes(const PortableDevice<ExecutionSpace>& device, const char* label, int64_t workers,
                  size_t scratch_bytes, const Kernel& kernel) {
  device.launch(label, Lanes<ExecutionSpace>::policy(device, workers, scratch_bytes),
                OnLanes<ExecutionSpace, Kernel>{kernel, scratch_bytes});
}

}  // namespace plesio::detail
