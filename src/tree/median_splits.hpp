// The order of surfaces, and of points in more than 3 dimensions: that of a k-d tree whose cells
// are the aligned runs of 64, 128, 256, ... positions. So every node of the 32-ary tree is one.
//
// From the largest cells down, a pass sorts each along its widest axis, which divides it in halves.
// Every step is exact or rounds alike everywhere, so all back ends arrive at the same order.
#pragma once

#include <utility>

#include "runtime/prefetch.hpp"
#include "tree/build.hpp"

namespace plesio::detail {

/// How a sort word is divided: [cell | key | row].
struct SplitWords {
  static constexpr int most_key_bits = 16;

  explicit SplitWords(const CloudShape& shape)
      : row_bits(Curve::bits_for(shape.rows)),
        key_bits(smaller(
            64 - row_bits - bit_width(uint64_t{0} + shape.count + shape.rows / (2 * fanout)),
            most_key_bits)) {}

  PLESIO_INLINE uint64_t word(int64_t cell, uint32_t key, int32_t row) const {
    return (static_cast<uint64_t>(cell) << key_bits | key) << row_bits | row;
  }

  PLESIO_INLINE int32_t row(uint64_t word) const {
    return static_cast<int32_t>(word & ((uint64_t{1} << row_bits) - 1));
  }

  /// Absent points have it, and so end their cloud.
  PLESIO_INLINE uint32_t last_key() const { return (1U << key_bits) - 1; }
  PLESIO_INLINE bool is_absent(uint64_t word) const {
    return (word >> row_bits & last_key()) == last_key();
  }

  /// The leading bits of the offset from a cell's middle. They are finest where the cell divides,
  /// whatever its scale and its outliers.
  template <class Scalar>
  PLESIO_INLINE uint32_t key(Scalar offset) const {
    const uint32_t bits = high_word(offset);
    const uint32_t ordered = bits >> 31 != 0 ? ~bits : bits | 1U << 31;
    return smaller(ordered >> (32 - key_bits), last_key() - 1);
  }

  int row_bits;
  int key_bits;
};

/// What the steps of one pass share. Its cells are runs of 2^`shift` positions, cut to one cloud.
template <class Scalar>
struct SplitPass {
  static constexpr int whole_clouds = 31;

  PLESIO_INLINE int64_t cell_at(int32_t cloud, int32_t position) const {
    return int64_t{cloud} + (position >> shift);
  }
  PLESIO_INLINE int64_t cells() const { return cell_at(clouds.count, clouds.rows - 1); }

  PLESIO_INLINE Coordinates<Scalar> row_in(const Cloud<Scalar>& cloud, uint64_t word) const {
    return cloud[format.row(word) - cloud.begin];
  }

  Clouds<Scalar> clouds;
  SplitWords format;
  uint64_t* words;
  Split<Scalar>* splits;
  int shift;
};

template <class Scalar>
struct StartSplitWords : SplitPass<Scalar> {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    const Cloud<Scalar> cloud = this->clouds[this->clouds.cloud_of(row)];
    const bool is_present =
        row < cloud.end() && is_finite(cloud[row - cloud.begin], cloud.dimensions);
    this->words[row] = this->format.word(0, is_present ? 0 : this->format.last_key(), row);
  }
};

/// Each lane samples one point of a cell. See Occupancy.
template <LaneModel Lanes, class Scalar>
struct ChooseSplits : SplitPass<Scalar> {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = 4, .loops = false};

  PLESIO_INLINE int64_t items() const { return this->cells(); }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t cell) const {
    if (cell >= items()) return;
    const Clouds<Scalar>& clouds = this->clouds;
    const int32_t c =
        partition_point(
            1, clouds.count,
            [&](int32_t other) { return this->cell_at(other, clouds.span(other).begin) <= cell; }) -
        1;
    const Cloud<Scalar> cloud = clouds[c];
    const int64_t first = larger<int64_t>((cell - c) << this->shift, cloud.begin);
    const int64_t size = smaller<int64_t>((cell - c + 1) << this->shift, cloud.end()) - first;
    if (size <= 0) return;

    const auto words = per_lane(
        lanes, [&](int lane) { return this->words[first + (size * golden_fraction(lane) >> 32)]; });
    const uint32_t present =
        lanes.vote([&](int lane) { return !this->format.is_absent(words[lane]); });
    Split<Scalar> split{0, 0};
    if (present != 0) {
      const uint64_t any = lanes.from(lowest_bit(present), [&](int lane) { return words[lane]; });
      const auto rows = per_lane(lanes, [&](int lane) {
        return this->row_in(cloud, has_lane(present, lane) ? words[lane] : any);
      });
      split.axis = widest_axis(lanes, rows);
      split.middle =
          median(lanes, per_lane(lanes, [&](int lane) { return rows[lane][split.axis]; }), present);
    }
    on_lane(lanes, 0, [&] { this->splits[cell] = split; });
  }

  PLESIO_INLINE int32_t widest_axis(const Lanes& lanes,
                                    const PerLane<Lanes, Coordinates<Scalar>>& rows) const {
    int32_t widest = 0;
    Scalar most = 0;
    for (int32_t axis = 0; axis < this->clouds.dimensions; ++axis) {
      const auto halves =
          per_lane(lanes, [&](int lane) { return rows[lane][axis] / 2; });  // They cannot overflow.
      const auto half = [&](int lane) { return halves[lane]; };
      const Scalar width = lanes.max(half) - lanes.min(half);
      widest = width > most ? axis : widest;
      most = larger(most, width);
    }
    return widest;
  }

  PLESIO_INLINE static Scalar median(const Lanes& lanes, const PerLane<Lanes, Scalar>& values,
                                     uint32_t left) {
    for (int rank = bit_count(left) / 2;;) {
      const Scalar pivot = lanes.from(lowest_bit(left), [&](int lane) { return values[lane]; });
      const uint32_t below = left & lanes.vote([&](int lane) { return values[lane] < pivot; });
      const uint32_t above = left & lanes.vote([&](int lane) { return values[lane] > pivot; });
      if (rank < bit_count(below)) {
        left = below;
      } else if (rank >= bit_count(left ^ above)) {
        rank -= bit_count(left ^ above);
        left = above;
      } else {
        return pivot;
      }
    }
  }
};

template <class Scalar>
struct KeySplitWords : SplitPass<Scalar> {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto position = static_cast<int32_t>(item);
    const int32_t c = this->clouds.cloud_of(position);
    const int64_t cell = this->cell_at(c, position);
    constexpr int ahead = 32;
    if (this->clouds.count == 1 && item + ahead < this->clouds.rows)
      prefetch(this->row_in(this->clouds[0], this->words[item + ahead]).data);
    const uint64_t word = this->words[position];
    uint32_t key = this->format.last_key();
    if (!this->format.is_absent(word)) {
      const Split<Scalar> split = this->splits[cell];
      key = this->format.key(this->row_in(this->clouds[c], word)[split.axis] - split.middle);
    }
    keyed[position] = this->format.word(cell, key, this->format.row(word));
  }

  uint64_t* keyed;
};

/// Sorts short cells stably in one step: each word counts those that come before it.
template <class Scalar>
struct RankSplitWords : SplitPass<Scalar> {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto position = static_cast<int32_t>(item);
    const int32_t first = position >> this->shift << this->shift;
    const int32_t size = smaller(1 << this->shift, this->clouds.rows - first);
    const uint64_t own = this->words[position];
    const uint64_t rows = (uint64_t{1} << this->format.row_bits) - 1;
    int32_t place = first;
    PLESIO_UNROLL_BY(8)
    for (int32_t other = first; other < first + size; ++other) {
      // An earlier word comes first unless its key is greater, and a later one if its key is less.
      const uint64_t word = this->words[other];
      place += static_cast<int32_t>(other < position ? word <= (own | rows) : word < (own & ~rows));
    }
    sorted[place] = own;
  }

  uint64_t* sorted;
};

template <class Scalar>
struct GatherWidePoints : SplitPass<Scalar> {
  PLESIO_INLINE void operator()(int64_t position) const {
    const bool is_row = position < this->clouds.rows;
    const Cloud<Scalar> cloud =
        this->clouds[is_row ? this->clouds.cloud_of(static_cast<int32_t>(position)) : 0];
    const int32_t index = is_row ? this->format.row(this->words[position]) - cloud.begin : 0;
    const bool is_present = is_row && !this->format.is_absent(this->words[position]);
    tree.points[position] = is_present ? cloud.load(index) : Point<Scalar>::absent(index);
    for (int32_t c = 3; c < 3 + tree.further; ++c) {
      tree.further_in(
          static_cast<int32_t>(position / fanout))[(c - 3) * fanout + position % fanout] =
          !is_present            ? not_a_number<Scalar>
          : c < cloud.dimensions ? cloud[index][c]
                                 : 0;
    }
  }

  Tree<Scalar> tree;
};

/// Sorts each cell stably in one step, if they are short enough for that, and returns whether they
/// are. The native back end has an overload of its own.
template <class Device, class Scalar>
bool sort_short_cells(const Device& device, const SplitPass<Scalar>& pass, uint64_t* sorted) {
  // A radix sort takes half a dozen launches, which on a GPU is time for many comparisons.
  if (Device::Lanes::is_serial || pass.shift > 11 ||
      int64_t{pass.clouds.rows} << pass.shift > 1 << 27)
    return false;
  device.for_each("plesio::rank_split_words", pass.clouds.rows,
                  RankSplitWords<Scalar>{pass, sorted});
  return true;
}

template <class Device, class Scalar>
void sort_by_medians(const Device& device, const Clouds<Scalar>& clouds,
                     const KeyedTree<Scalar>& order, const SortBuffers<Scalar>& buffers) {
  SplitPass<Scalar> pass{clouds, SplitWords(clouds), buffers.words, buffers.splits, 0};
  const auto divide = [&](int shift) {
    pass.shift = shift;
    launch_lanes(device, "plesio::choose_splits",
                 ChooseSplits<typename Device::Lanes, Scalar>{pass}, Workers{pass.cells()});
    uint64_t* other = pass.words == buffers.words ? buffers.other_words : buffers.words;
    device.for_each("plesio::key_split_words", clouds.rows, KeySplitWords<Scalar>{pass, other});
    std::swap(pass.words, other);
    if (sort_short_cells(device, pass, other)) return std::swap(pass.words, other);
    const int first_bit = pass.format.row_bits;
    pass.words =
        device.sort(pass.words, other, clouds.rows, first_bit,
                    first_bit + pass.format.key_bits + bit_width(pass.cells() - 1), buffers.spare);
  };

  device.for_each("plesio::start_split_words", clouds.rows, StartSplitWords<Scalar>{pass});
  // A cloud may straddle the edge of a cell of any size.
  if (clouds.count > 1 || clouds.packed) divide(pass.whole_clouds);
  for (int shift = larger(Curve::bits_for(order.likely_size), fanout_bits + 1); shift > fanout_bits;
       --shift)
    divide(shift);
  device.for_each("plesio::gather_wide_points", int64_t{nodes_over(clouds.rows)} * fanout,
                  GatherWidePoints<Scalar>{pass, order});
}

}  // namespace plesio::detail
