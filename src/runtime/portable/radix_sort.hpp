// A stable radix sort for a GPU that, unlike Kokkos's sorts, neither allocates nor waits.
//
// Each team owns a contiguous share of the keys. A pass counts the digits of each share, turns the
// counts into destinations, and moves the keys.
#pragma once

#include <utility>

#include "runtime/portable/device.hpp"

namespace plesio::detail {

/// Each tile is ordered in scratch memory before it is written, so that the writes are contiguous.
/// On a host, where only tests run it, a team is one thread.
template <class ExecutionSpace>
struct RadixSort {
  using Device = PortableDevice<ExecutionSpace>;
  using Team = typename Device::Team;

  static constexpr int digit_bits = 8;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int half_digits = 1 << (digit_bits / 2);
  static constexpr int columns = Device::is_host ? 64 : 128;
  static constexpr int column_keys = 13;  // Odd, so that columns start in different memory banks.
  static constexpr int tile_keys = columns * column_keys;

  struct Pass {
    PLESIO_INLINE int digit(uint64_t key) const { return static_cast<int>(key >> shift) & mask; }
    PLESIO_INLINE int64_t begin(int share) const { return smaller(share * share_keys, count); }
    PLESIO_INLINE int32_t* row(int digit) const { return table + digit * (shares + 1); }

    const uint64_t* from;
    uint64_t* to;
    int32_t* table;  // [digit][share], and after the last share the digit's total.
    int64_t count;
    int64_t share_keys;
    int shares;
    int shift;
    int mask;
  };

  struct alignas(16) CounterPart {
    std::uint16_t at[half_digits];
  };

  struct Tile {
    CounterPart counters[columns];  // Together [half digit][column].
    uint64_t keys[2][tile_keys];
    int32_t next[digits];    // Where the share's next key with each digit goes.
    int32_t offset[digits];  // From a place in the ordered tile to where its key goes.
  };

  template <class T>
  PLESIO_INLINE static T& scratch(const Team& team) {
    return *static_cast<T*>(team.team_scratch(0).get_shmem_aligned(sizeof(T), alignof(T)));
  }

  template <class Body>
  PLESIO_INLINE static void each(const Team& team, int count, const Body& body) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), body);
    team.team_barrier();
  }

  template <class Body>
  PLESIO_INLINE static void scan(const Team& team, int count, const Body& body) {
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, count), body);
    team.team_barrier();
  }

  /// `body(i, key)` for each place of a tile, with many loads in flight. Places past `size` get the
  /// largest key, which a stable order leaves behind the real ones.
  template <class Body>
  PLESIO_INLINE static void each_key(const Team& team, const uint64_t* keys, int size,
                                     const Body& body) {
    each(team, columns, [&](int column) {
      const auto place = [&](int n) {
        return Device::is_host ? column * column_keys + n : n * columns + column;
      };
      uint64_t loaded[column_keys];
      PLESIO_UNROLL
      for (int n = 0; n < column_keys; ++n) loaded[n] = place(n) < size ? keys[place(n)] : ~0ULL;
      PLESIO_UNROLL
      for (int n = 0; n < column_keys; ++n) body(place(n), loaded[n]);
    });
  }

  struct CountDigits : Pass {
    PLESIO_INLINE void operator()(const Team& team) const {
      auto& counts = scratch<int32_t[digits]>(team);
      const int share = team.league_rank();
      const uint64_t* keys = this->from + this->begin(share);
      each(team, digits, [&](int digit) { counts[digit] = 0; });
      const int size = static_cast<int>(this->begin(share + 1) - this->begin(share));
      for (int done = 0; done < size; done += smaller(tile_keys, size - done)) {
        each_key(team, keys + done, size - done, [&](int i, uint64_t key) {
          if (i < size - done) Kokkos::atomic_fetch_add(&counts[this->digit(key)], 1);
        });
      }
      each(team, digits, [&](int digit) { this->row(digit)[share] = counts[digit]; });
    }
  };

  struct SumShares : Pass {
    PLESIO_INLINE void operator()(const Team& team) const {
      int32_t* row = this->row(team.league_rank());
      scan(team, this->shares + 1, [&](int share, int32_t& sum, bool is_final) {
        const int32_t count = share < this->shares ? row[share] : 0;
        if (is_final) row[share] = sum;
        sum += count;
      });
    }
  };

  struct MoveKeys : Pass {
    PLESIO_INLINE void operator()(const Team& team) const {
      Tile& tile = scratch<Tile>(team);
      const int share = team.league_rank();
      scan(team, digits, [&](int digit, int32_t& sum, bool is_final) {
        if (is_final) tile.next[digit] = sum + this->row(digit)[share];
        sum += this->row(digit)[this->shares];
      });
      const int64_t end = this->begin(share + 1);
      for (int64_t i = this->begin(share); i < end; i += tile_keys) {
        move_tile(team, tile, i, static_cast<int>(smaller<int64_t>(tile_keys, end - i)));
      }
    }

    PLESIO_INLINE void move_tile(const Team& team, Tile& tile, int64_t begin, int size) const {
      uint64_t* keys = tile.keys[0];
      each_key(team, this->from + begin, size, [&](int i, uint64_t key) { keys[i] = key; });
      order_by_half(team, tile, tile.keys[0], tile.keys[1], 0);
      order_by_half(team, tile, tile.keys[1], tile.keys[0], digit_bits / 2);

      each_key(team, keys, size, [&](int i, uint64_t key) {
        const int digit = this->digit(key);
        const bool is_first = i < size && (i == 0 || this->digit(keys[i - 1]) != digit);
        if (is_first) tile.offset[digit] = tile.next[digit] - i;
      });
      each_key(team, keys, size, [&](int i, uint64_t key) {
        if (i >= size) return;
        const int digit = this->digit(key);
        const int32_t place = tile.offset[digit] + i;
        this->to[place] = key;
        if (i + 1 == size || this->digit(keys[i + 1]) != digit) tile.next[digit] = place + 1;
      });
    }

    // A counting sort on half a digit. Each column of consecutive keys has counters of its own, so
    // it is stable and needs no atomics.
    PLESIO_INLINE void order_by_half(const Team& team, Tile& tile, const uint64_t* keys,
                                     uint64_t* ordered, int half_shift) const {
      const auto counter_at = [&](int column, uint32_t half) -> std::uint16_t& {
        return tile.counters[half * (columns / half_digits) + column / half_digits]
            .at[column % half_digits];
      };
      const auto counter = [&](int column, uint64_t key) -> std::uint16_t& {
        return counter_at(column, this->digit(key) >> half_shift & (half_digits - 1));
      };
      const auto each_in_column = [&](int column, const auto& body) {
        uint64_t own[column_keys];
        PLESIO_UNROLL
        for (int n = 0; n < column_keys; ++n) own[n] = keys[column * column_keys + n];
        PLESIO_UNROLL
        for (const uint64_t key : own) body(key);
      };
      each(team, columns, [&](int column) {
        for (int half = 0; half < half_digits; ++half) counter_at(column, half) = 0;
        each_in_column(column, [&](uint64_t key) { ++counter(column, key); });
      });
      scan(team, columns, [&](int part, int32_t& sum, bool is_final) {
        // Copied as a whole, since one by one the parts would meet in a few memory banks.
        CounterPart counters = tile.counters[part];
        for (std::uint16_t& value : counters.at) {
          const int32_t count = value;
          value = static_cast<std::uint16_t>(sum);
          sum += count;
        }
        if (is_final) tile.counters[part] = counters;
      });
      each(team, columns, [&](int column) {
        each_in_column(column, [&](uint64_t key) { ordered[counter(column, key)++] = key; });
      });
    }
  };

  static int most_shares(const DeviceTraits& device, int64_t count) {
    const int64_t resident = int64_t{device.processors} * 6;
    return static_cast<int>(clamp<int64_t>(divide_up(count, tile_keys), 1, resident));
  }

  static size_t spare_bytes(const DeviceTraits& device, int64_t count) {
    return sizeof(int32_t) * digits * (most_shares(device, count) + 1);
  }

  static uint64_t* sort(const Device& device, uint64_t* keys, uint64_t* other, int32_t count,
                        int begin_bit, int end_bit, void* spare) {
    if (count == 0) return keys;
    const int64_t share_keys =
        divide_up(divide_up(count, most_shares(device.traits(), count)), tile_keys) * tile_keys;
    const int shares = static_cast<int>(divide_up(count, share_keys));
    const auto teams = [&](int league, int scratch_bytes) {
      return typename Device::Teams(device.exec(), league, Device::is_host ? 1 : columns)
          .set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
    };
    for (int shift = begin_bit; shift < end_bit; shift += digit_bits) {
      const Pass pass{.from = keys,
                      .to = other,
                      .table = static_cast<int32_t*>(spare),
                      .count = count,
                      .share_keys = share_keys,
                      .shares = shares,
                      .shift = shift,
                      .mask = (1 << smaller(digit_bits, end_bit - shift)) - 1};
      Kokkos::parallel_for("plesio::sort::count", teams(shares, sizeof(int32_t[digits])),
                           CountDigits{pass});
      Kokkos::parallel_for("plesio::sort::sum", teams(digits, 0), SumShares{pass});
      Kokkos::parallel_for("plesio::sort::move", teams(shares, sizeof(Tile) + alignof(Tile)),
                           MoveKeys{pass});
      std::swap(keys, other);
    }
    return keys;
  }
};

}  // namespace plesio::detail
