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
        .set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + alignment));
  }

  PLESIO_INLINE explicit Lanes(const Team& team) : team_(team) {}

  /// The scratch memory that `policy` asked for.
  PLESIO_INLINE std::byte* scratch(size_t bytes) const {
    auto* memory = static_cast<std::byte*>(team_.team_scratch(0).get_shmem(bytes + alignment));
    return memory + (0 - reinterpret_cast<std::uintptr_t>(memory)) % alignment;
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
    uint32_t mask = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team_, count),
        [&](int i, uint32_t& bits) { bits += static_cast<uint32_t>(test(i)) << i; }, mask);
    return mask;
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

  template <class T, class Make>
  PLESIO_INLINE T max(int count, const Make& value) const {
    T result;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team_, count),
        [&](int i, T& most) { most = larger(most, value(i)); }, Kokkos::Max<T>(result));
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

  const Team& team_;
};

}  // namespace plesio::detail
