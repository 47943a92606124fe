// A stable radix sort that, unlike Kokkos's sorts, neither allocates nor waits.
//
// Each team owns a contiguous share of the keys. A pass counts the digits of each share, turns the
// counts into destinations, and moves the keys.
#pragma once

#include <utility>

#include "core/portable/device.hpp"

namespace plesio::detail {

/// `Staged` orders each tile in scratch memory before it is written, so that a GPU's writes are
/// contiguous. Without it, a team is one thread that moves keys one by one.
template <class ExecutionSpace, bool Staged = !is_host_space<ExecutionSpace>>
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

  struct Tile {
    uint64_t keys[2][Staged ? tile_keys : 1];
    std::uint16_t counters[Staged ? half_digits * columns : 1];
    int32_t next[digits];   // Where the share's next key with each digit goes.
    int32_t first[digits];  // Where each digit starts in the ordered tile.
  };

  template <class T>
  PLESIO_INLINE static T& scratch(const Team& team) {
    return *static_cast<T*>(team.team_scratch(0).get_shmem(sizeof(T)));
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

  struct CountDigits : Pass {
    PLESIO_INLINE void operator()(const Team& team) const {
      auto& counts = scratch<int32_t[digits]>(team);
      const int share = team.league_rank();
      const uint64_t* keys = this->from + this->begin(share);
      each(team, digits, [&](int digit) { counts[digit] = 0; });
      each(team, static_cast<int>(this->begin(share + 1) - this->begin(share)), [&](int i) {
        if constexpr (Device::is_host) {
          ++counts[this->digit(keys[i])];
        } else {
          Kokkos::atomic_fetch_add(&counts[this->digit(keys[i])], 1);
        }
      });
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
      for (int64_t i = this->begin(share); i < end; i += Staged ? tile_keys : 1) {
        if constexpr (Staged) {
          move_tile(team, tile, i, static_cast<int>(smaller<int64_t>(tile_keys, end - i)));
        } else {
          const uint64_t key = this->from[i];
          this->to[tile.next[this->digit(key)]++] = key;
        }
      }
    }

    PLESIO_INLINE void move_tile(const Team& team, Tile& tile, int64_t begin, int size) const {
      uint64_t* keys = tile.keys[0];
      // Filler has the largest digit, so a stable order leaves it behind the real keys.
      each(team, tile_keys, [&](int i) { keys[i] = i < size ? this->from[begin + i] : ~0ULL; });
      order_by_half(team, tile, tile.keys[0], tile.keys[1], 0);
      order_by_half(team, tile, tile.keys[1], tile.keys[0], digit_bits / 2);

      each(team, size, [&](int i) {
        const int digit = this->digit(keys[i]);
        if (i == 0 || this->digit(keys[i - 1]) != digit) tile.first[digit] = i;
      });
      each(team, size, [&](int i) {
        const int digit = this->digit(keys[i]);
        this->to[tile.next[digit] + (i - tile.first[digit])] = keys[i];
      });
      each(team, size, [&](int i) {
        const int digit = this->digit(keys[i]);
        const bool is_last = i + 1 == size || this->digit(keys[i + 1]) != digit;
        if (is_last) tile.next[digit] += i + 1 - tile.first[digit];
      });
    }

    // A counting sort on half a digit. Each column of consecutive keys has counters of its own, so
    // it is stable and needs no atomics.
    PLESIO_INLINE void order_by_half(const Team& team, Tile& tile, const uint64_t* keys,
                                     uint64_t* ordered, int half_shift) const {
      const auto counter = [&](int column, uint64_t key) -> std::uint16_t& {
        return tile.counters[(this->digit(key) >> half_shift) % half_digits * columns + column];
      };
      each(team, columns, [&](int column) {
        for (int half = 0; half < half_digits; ++half) tile.counters[half * columns + column] = 0;
        for (int i = 0; i < column_keys; ++i) ++counter(column, keys[column * column_keys + i]);
      });
      scan(team, columns, [&](int part, int32_t& sum, bool is_final) {
        for (int i = part * half_digits; i < (part + 1) * half_digits; ++i) {
          const int32_t count = tile.counters[i];
          if (is_final) tile.counters[i] = static_cast<std::uint16_t>(sum);
          sum += count;
        }
      });
      each(team, columns, [&](int column) {
        for (int i = 0; i < column_keys; ++i) {
          const uint64_t key = keys[column * column_keys + i];
          ordered[counter(column, key)++] = key;
        }
      });
    }
  };

  static int most_shares(const DeviceTraits& device, int64_t count) {
    const int64_t resident = device.processors * (device.is_host ? 1 : 6);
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
      device.launch("plesio::sort::count", teams(shares, sizeof(int32_t[digits])),
                    CountDigits{pass});
      device.launch("plesio::sort::sum", teams(digits, 0), SumShares{pass});
      device.launch("plesio::sort::move", teams(shares, sizeof(Tile)), MoveKeys{pass});
      std::swap(keys, other);
    }
    return keys;
  }
};

}  // namespace plesio::detail
