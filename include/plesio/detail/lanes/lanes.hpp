// Lanes: 32 workers that run one piece of code in step. The search engine is written on them, once.
//
// Code outside `each` is the same for all lanes, and may not write to memory. What differs between
// lanes is a PerLane value, or a function of the lane's number. The models are WarpLanes (a CUDA
// warp), TeamLanes (a Kokkos team) and ArrayLanes (one thread, whose loops a CPU vectorizes).
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

inline constexpr int lane_count = 32;

/// All lanes make each of these calls together, but for `count_up`.
template <class L>
concept LaneModel = requires(const L& lanes, void (*body)(int), bool (*test)(int),
                             float (*value)(int), int (*source)(int)) {
  { L::held } -> std::convertible_to<int>;              // The lanes that one thread plays.
  { L::is_serial } -> std::convertible_to<bool>;        // Idle lanes then cost time.
  { L::has_cheap_votes } -> std::convertible_to<bool>;  // As cheap as an addition.
  { L::is_native } -> std::convertible_to<bool>;        // It may use NVIDIA's own instructions.
  lanes.each(body);
  lanes.sync();  // What a lane wrote before it, all can read after it.
  { lanes.vote(test) } -> std::same_as<uint32_t>;
  { lanes.any(test) } -> std::same_as<bool>;
  { lanes.min(value) } -> std::same_as<float>;
  { lanes.max(value) } -> std::same_as<float>;
  { lanes.sum(value) } -> std::same_as<float>;
  { lanes.from(0, value) } -> std::same_as<float>;  // One lane's value, for all.
  lanes.shuffle(source, value);                     // PerLane: the value of lane `source(lane)`.
  lanes.count_up(nullptr, 1);  // Inside `each`: adds atomically, and returns the old value.
  lanes.uniform(0);            // Tells a compiler that all lanes have this value.
};

/// A register on a GPU, and an array on a CPU.
template <class T, int Held>
struct LaneValues {
  PLESIO_INLINE T& operator[](int lane) { return values[lane % Held]; }
  PLESIO_INLINE const T& operator[](int lane) const { return values[lane % Held]; }

  T values[Held];
};

template <class T>
struct LaneValues<T, lane_count> {
  PLESIO_INLINE T& operator[](int lane) { return values[lane]; }
  PLESIO_INLINE const T& operator[](int lane) const { return values[lane]; }

  T values[lane_count];
};

template <class Lanes, class T>
using PerLane = LaneValues<T, Lanes::held>;

template <LaneModel Lanes, class Make>
PLESIO_INLINE auto per_lane(const Lanes& lanes, const Make& make) {
  PerLane<Lanes, decltype(make(0))> made;
  lanes.each([&](int lane) { made[lane] = make(lane); });
  return made;
}

PLESIO_INLINE bool has_lane(uint32_t mask, int lane) {
  return (mask >> lane & 1) != 0;
}

/// How many lanes of `mask` come before this one.
PLESIO_INLINE int rank_in(uint32_t mask, int lane) {
  return bit_count(mask & ((1U << lane) - 1));
}

template <LaneModel Lanes, class Body>
PLESIO_INLINE void each_in(const Lanes& lanes, uint32_t mask, const Body& body) {
  if constexpr (Lanes::held == lane_count) {
    for (; mask != 0; mask &= mask - 1) body(lowest_bit(mask));
  } else {
    lanes.each([&](int lane) {
      if (has_lane(mask, lane)) body(lane);
    });
  }
}

template <LaneModel Lanes, class Body>
PLESIO_INLINE void on_lane(const Lanes& lanes, int only, const Body& body) {
  if constexpr (Lanes::held == lane_count) {
    body();
  } else {
    lanes.each([&](int lane) {
      if (lane == only) body();
    });
  }
}

/// Those of `mask` that pass. `test` must be safe for the others, too.
template <LaneModel Lanes, class Test>
PLESIO_INLINE uint32_t vote_in(const Lanes& lanes, uint32_t mask, const Test& test) {
  if constexpr (Lanes::held == lane_count) {
    uint32_t passed = 0;
    each_in(lanes, mask, [&](int lane) { passed |= static_cast<uint32_t>(test(lane)) << lane; });
    return passed;
  } else {
    return mask & lanes.vote(test);
  }
}

/// `body()`, which a CPU compiles once instead of into each kernel.
template <class Lanes, class Body>
PLESIO_INLINE auto out_of_line([[maybe_unused]] const Lanes& lanes, const Body& body) {
  if constexpr (requires { Lanes::calls_out_of_line; }) {
    return lanes.call(body);
  } else {
    return body();
  }
}

/// Shares out `body(i)` for each i below `count`, between two syncs.
template <LaneModel Lanes, class Index, class Body>
PLESIO_INLINE void for_range(const Lanes& lanes, Index count, const Body& body) {
  if constexpr (Lanes::held == lane_count) {
    for (Index i = 0; i < count; ++i) body(i);
  } else {
    lanes.sync();
    lanes.each([&](int lane) {
      for (auto i = static_cast<Index>(lane); i < count; i += lane_count) body(i);
    });
    lanes.sync();
  }
}

/// `partition_point` with a probe by every lane, which takes a fifth of the steps.
template <LaneModel Lanes, class Predicate>
PLESIO_INLINE int32_t partition_point(const Lanes& lanes, int32_t begin, int32_t end,
                                      const Predicate& before) {
  if constexpr (Lanes::is_serial) {
    return partition_point(begin, end, before);
  } else {
    while (lanes.uniform(begin < end)) {
      const int32_t step = (end - begin - 1) / lane_count + 1;
      begin += step * bit_count(lanes.vote([&](int lane) {
                 const int32_t probe = begin + step * lane + step - 1;
                 return probe < end && before(probe);
               }));
      end = smaller(end, begin + step - 1);
    }
    return begin;
  }
}

/// `value` with `change` applied to each number in it. A struct lists its numbers in `map`.
template <class T, class Change>
PLESIO_INLINE T map_numbers(const T& value, const Change& change) {
  if constexpr (std::is_arithmetic_v<T>) {
    return change(value);
  } else {
    return value.map(change);
  }
}

/// How a GPU runs a kernel on lanes. Such a kernel has:
///
///     Storage                               a worker's scratch memory of fixed size
///     occupancy                             one of these
///     items()                               how many there are, which may be read on the device
///     operator()(lanes, storage, memory, item)
struct Occupancy {
  int warps_per_block = 1;  // On the native path. A block holds its place until all are done.
  int resident_warps = 0;   // Per multiprocessor. It caps the registers; zero for no cap.
  bool loops = true;        // Otherwise each item has a worker of its own, which saves registers.
};

/// Each worker is one set of lanes, with `bytes` of memory: in scratch, or else in `spill`.
struct Workers {
  int64_t count;
  size_t bytes = 0;
  std::byte* spill = nullptr;
};

/// Runs the share of one worker.
template <class Kernel, LaneModel Lanes>
PLESIO_INLINE void run_worker(const Kernel& kernel, const Lanes& lanes,
                              typename Kernel::Storage& storage, std::byte* scratch,
                              const Workers& workers, int64_t worker) {
  if constexpr (Kernel::occupancy.loops) {
    std::byte* memory = workers.spill != nullptr ? workers.spill + worker * workers.bytes : scratch;
    const int64_t items = worker < workers.count ? kernel.items() : 0;
    for (int64_t item = worker; item < items; item += workers.count) {
      kernel(lanes, storage, memory, item);
      lanes.sync();
    }
  } else {
    kernel(lanes, storage, scratch, worker);
  }
}

}  // namespace plesio::detail
