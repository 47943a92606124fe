// Lanes on any GPU, in pure Kokkos: a team of 32 threads that meet in scratch memory.
#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/lanes/lanes.hpp>

namespace plesio::detail {

/// Passes a functor as a kernel argument. Otherwise Kokkos copies large ones to constant memory and
/// waits for the copy, which a CUDA graph cannot capture.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// Each collective takes one barrier, since consecutive ones use different places. Every lane then
/// reads all 32 values, which is cheaper than atomics on one word or a reduction of Kokkos's.
template <class ExecutionSpace>
class TeamLanes {
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  struct alignas(16) Slots {
    std::byte bytes[32 * lane_count];
  };

  template <int Count>
  struct alignas(16) Words {
    uint32_t at[Count];
  };

 public:
  static constexpr int held = 1;
  static constexpr bool is_serial = false;
  static constexpr bool has_cheap_votes = false;
  static constexpr bool is_native = false;

  struct Storage {
    Slots slots[2];
  };

  PLESIO_INLINE TeamLanes(const Team& team, Storage& storage)
      : team_(team), storage_(storage), lane_(team.team_rank()) {}

  template <class Body>
  PLESIO_INLINE void each(const Body& body) const {
    body(lane_);
  }

  PLESIO_INLINE void sync() const { team_.team_barrier(); }

  template <class Test>
  PLESIO_INLINE uint32_t vote(const Test& test) const {
    const Words<8> flags =
        *reinterpret_cast<const Words<8>*>(share(static_cast<std::uint8_t>(test(lane_))));
    uint32_t mask = 0;
    PLESIO_UNROLL
    for (int i = 0; i < 4; ++i) {
      // The product gathers the bits of 8 bytes in its highest one.
      mask |= (flags.at[2 * i] + 16 * flags.at[2 * i + 1]) * 0x01020408U >> 24 << 8 * i;
    }
    return mask;
  }

  template <class Test>
  PLESIO_INLINE bool any(const Test& test) const {
    return vote(test) != 0;
  }

  template <class Value>
  PLESIO_INLINE auto min(const Value& value) const {
    return from_order<decltype(value(0))>(~greatest(~order_of(value(lane_))));
  }

  template <class Value>
  PLESIO_INLINE auto max(const Value& value) const {
    return from_order<decltype(value(0))>(greatest(order_of(value(lane_))));
  }

  template <class Value>
  PLESIO_INLINE auto sum(const Value& value) const {
    const auto* values = share(value(lane_));
    auto total = values[0];
    for (int lane = 1; lane < lane_count; ++lane) total += values[lane];
    return total;
  }

  template <class Value>
  PLESIO_INLINE auto from(int lane, const Value& value) const {
    return share(value(lane_))[lane & (lane_count - 1)];
  }

  template <class Source, class Value>
  PLESIO_INLINE auto shuffle(const Source& source, const Value& value) const {
    return LaneValues<decltype(value(0)), held>{{from(source(lane_), value)}};
  }

  PLESIO_INLINE static uint32_t count_up(uint32_t* counter, uint32_t by) {
    return Kokkos::atomic_fetch_add(counter, by);
  }

  template <class T>
  PLESIO_INLINE T uniform(T value) const {
    return value;
  }

 private:
  PLESIO_INLINE uint32_t greatest(uint32_t own) const {
    const auto* all = reinterpret_cast<const Words<4>*>(share(own));
    uint32_t most = 0;
    PLESIO_UNROLL
    for (int i = 0; i < lane_count / 4; ++i) {
      const Words<4> some = all[i];
      for (const uint32_t word : some.at) most = larger(most, word);
    }
    return most;
  }

  PLESIO_INLINE uint64_t greatest(uint64_t own) const {
    const auto high = static_cast<uint32_t>(own >> 32);
    const uint32_t most = greatest(high);
    return uint64_t{most} << 32 | greatest(high == most ? static_cast<uint32_t>(own) : 0U);
  }

  template <class T>
  PLESIO_INLINE const T* share(const T& own) const {
    static_assert(sizeof(T) * lane_count <= sizeof(Slots));
    slots_ ^= 1;
    auto* values = reinterpret_cast<T*>(storage_.slots[slots_].bytes);
    values[lane_] = own;
    sync();
    return values;
  }

  /// The bits to flip so that numbers order as unsigned integers.
  template <class T>
  PLESIO_INLINE static Bits<T> flips(bool is_negative) {
    constexpr Bits<T> sign = Bits<T>{1} << (8 * sizeof(T) - 1);
    if constexpr (std::is_unsigned_v<T>) return 0;
    return std::is_floating_point_v<T> && is_negative ? ~Bits<T>{0} : sign;
  }

  template <class T>
  PLESIO_INLINE static Bits<T> order_of(T value) {
    const auto bits = bit_cast<Bits<T>>(value);
    return bits ^ flips<T>(bits >> (8 * sizeof(T) - 1) != 0);
  }

  template <class T>
  PLESIO_INLINE static T from_order(Bits<T> order) {
    return bit_cast<T>(order ^ flips<T>(order >> (8 * sizeof(T) - 1) == 0));
  }

  const Team& team_;
  Storage& storage_;
  int lane_;
  mutable uint32_t slots_ = 0;
};

template <class ExecutionSpace, class Kernel>
struct RunOnTeams {
  using Lanes = TeamLanes<ExecutionSpace>;

  struct alignas(16) Storage {
    typename Lanes::Storage lanes;
    typename Kernel::Storage kernel;
  };

  /// With room to align it.
  PLESIO_INLINE size_t scratch_bytes() const {
    return alignof(Storage) + sizeof(Storage) + (workers.spill == nullptr ? workers.bytes : 0);
  }

  PLESIO_INLINE void operator()(
      const typename Kokkos::TeamPolicy<ExecutionSpace>::member_type& team) const {
    auto* scratch = static_cast<std::byte*>(team.team_shmem().get_shmem(0));
    scratch += (0 - reinterpret_cast<std::uintptr_t>(scratch)) % alignof(Storage);
    auto& storage = *reinterpret_cast<Storage*>(scratch);
    const Lanes lanes(team, storage.lanes);
    run_worker(kernel, lanes, storage.kernel, scratch + sizeof(Storage), workers,
               team.league_rank());
  }

  Kernel kernel;
  Workers workers;
};

template <class ExecutionSpace, class Kernel>
void launch_on_teams(const ExecutionSpace& exec, const char* label, const Kernel& kernel,
                     const Workers& workers) {
  if (workers.count == 0) return;
  // Claiming that a team may have this many threads caps the registers. Asking for resident teams
  // would too, but Kokkos then refuses to launch where they do not fit.
  constexpr unsigned most_threads = smaller(Kernel::occupancy.resident_warps * lane_count, 1024);
  using Bounds = Kokkos::LaunchBounds<most_threads, smaller(most_threads, 1U)>;
  const RunOnTeams<ExecutionSpace, Kernel> run{kernel, workers};
  Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Bounds> teams(
      exec, static_cast<int>(workers.count), lane_count);
  Kokkos::parallel_for(label, teams.set_scratch_size(0, Kokkos::PerTeam(run.scratch_bytes())), run);
}

}  // namespace plesio::detail
