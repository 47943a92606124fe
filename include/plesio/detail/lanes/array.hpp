#pragma once

#include <plesio/detail/lanes/lanes.hpp>

namespace plesio::detail {

/// One thread plays all lanes: a CPU's, with its vector registers, or one inside a user's kernel.
struct ArrayLanes {
  static constexpr int held = lane_count;
  static constexpr bool is_serial = true;
  static constexpr bool has_cheap_votes = false;
  static constexpr bool is_native = false;

  template <class Body>
  PLESIO_INLINE void each(const Body& body) const {
    PLESIO_UNROLL_BY(1)
    for (int lane = 0; lane < lane_count; ++lane) body(lane);
  }

  PLESIO_INLINE void sync() const {}

  template <class Test>
  PLESIO_INLINE uint32_t vote(const Test& test) const {
    return mask_where<lane_count>(test);
  }

  template <class Test>
  PLESIO_INLINE bool any(const Test& test) const {
    return vote(test) != 0;
  }

  template <class Value>
  PLESIO_INLINE auto min(const Value& value) const {
    auto least = value(0);
    each([&](int lane) { least = smaller(least, value(lane)); });
    return least;
  }

  template <class Value>
  PLESIO_INLINE auto max(const Value& value) const {
    auto most = value(0);
    each([&](int lane) { most = larger(most, value(lane)); });
    return most;
  }

  template <class Value>
  PLESIO_INLINE auto sum(const Value& value) const {
    decltype(value(0)) total = 0;
    each([&](int lane) { total += value(lane); });
    return total;
  }

  template <class Value>
  PLESIO_INLINE auto from(int lane, const Value& value) const {
    return value(lane);
  }

  template <class Source, class Value>
  PLESIO_INLINE auto shuffle(const Source& source, const Value& value) const {
    LaneValues<decltype(value(0)), held> taken;
    each([&](int lane) { taken[lane] = value(source(lane) & (lane_count - 1)); });
    return taken;
  }

  PLESIO_INLINE static uint32_t count_up(uint32_t* counter, uint32_t by) {
    return (*counter += by) - by;
  }

  template <class T>
  PLESIO_INLINE T uniform(T value) const {
    return value;
  }
};

}  // namespace plesio::detail
