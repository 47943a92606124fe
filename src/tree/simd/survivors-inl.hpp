// A CPU's collector of the best k, for each query of a packet.
//
// A CPU cannot predict whether a point is a neighbor, nor where it goes in a list. So a query keeps
// all points within its limit, in no order, and sorts them only at the end or when they are too
// many.
#if defined(PLESIO_TREE_SIMD_SURVIVORS) == defined(HWY_TARGET_TOGGLE)
#if defined(PLESIO_TREE_SIMD_SURVIVORS)
#undef PLESIO_TREE_SIMD_SURVIVORS
#else
#define PLESIO_TREE_SIMD_SURVIVORS
#endif

#include "runtime/prefetch.hpp"
#include "select/simd/ranks-inl.hpp"
#include "tree/simd/queries-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

template <class Scalar, bool ByIndex>
class Survivors {
  using Word = WordOf<Scalar>;

  static constexpr Tag<Scalar> d{};
  static constexpr Tag<Word> of_words{};
  static constexpr int n = width<Scalar>;

 public:
  Survivors(const QueryColumns<Scalar>& queries, int32_t k, const SurvivorLayout& layout,
            std::byte* memory)
      : queries_(queries), k_(k), layout_(layout), memory_(reinterpret_cast<Word*>(memory)) {}

  /// Forgets what it has. Limits that `are_loose` shrink as soon as they can.
  template <class Limits>
  void start(uint32_t members, const Limits& limit, bool are_loose) {
    for (int lane = 0; lane < lane_count; ++lane) {
      limit_[lane] = has_lane(members, lane) ? limit(lane) : -1;
      last_index_[lane] = has_lane(members, lane) ? largest<int32_t> : 0;
      count_[lane] = 0;
      most_[lane] = are_loose ? k_ : layout_.most;
    }
    most_after_drop_ = are_loose ? int64_t{k_} * 3 / 2 + 1 : layout_.most;
  }

  int64_t count(int lane) const { return count_[lane]; }
  const Scalar* limits() const { return limit_; }

  Reach<Scalar> reach() const {
    const SimdLanes lanes;
    const Scalar limit = lanes.max([&](int lane) { return limit_[lane]; });
    const auto index = static_cast<int32_t>(lanes.max([&](int lane) { return last_index_[lane]; }));
    return {limit, {index, ByIndex ? 0 : limit}, ByIndex};
  }

  uint32_t reaching(const Box<Scalar>& box) const {
    return reaching(box.least_index, [&](int at) { return queries_.bounds(box, at); });
  }

  /// `bounds(at)` is a vector of the lanes' distances to a box.
  template <class Bounds>
  uint32_t reaching(int32_t least_index, const Bounds& bounds) const {
    uint32_t lanes = 0;
    for (int at = 0; at < lane_count; at += n) {
      const Vector<Word> key = hn::BitCast(of_words, bounds(at));
      const Vector<Word> limit = hn::BitCast(of_words, hn::Load(d, limit_ + at));
      const auto wins_tie =
          hn::Lt(hn::Set(of_words, least_index), hn::Load(of_words, last_index_ + at));
      if constexpr (ByIndex) {
        lanes |= bits_of<Word>(hn::AndNot(hn::Gt(key, limit), wins_tie)) << at;
      } else {
        lanes |= bits_of<Word>(hn::Lt(hn::Add(key, hn::VecFromMask(of_words, wins_tie)), limit))
                 << at;
      }
    }
    return lanes;
  }

  template <class Leaf>
  bool take(const Leaf& leaf, uint32_t lanes) {
    uint32_t full = 0;
    Word* const memory = memory_;
    const int64_t row = layout_.row;
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = lowest_bit(lanes);
      const typename Leaf::Probe probe(queries_, lane, limit_[lane]);
      const Vector<Word> last_index = hn::Set(of_words, last_index_[lane]);
      Word* const kept = memory + 2 * lane * row;
      int64_t count = count_[lane];
      for (int v = 0; v < leaf.size; ++v) {
        const auto [distances, indices, within] = leaf.measure(probe, v);
        const Packer<Word> packer(ByIndex ? hn::And(within, hn::Lt(indices, last_index)) : within);
        packer.store(distances, kept + count);
        packer.store(indices, kept + row + count);
        count += packer.count();
      }
      count_[lane] = count;
      full |= static_cast<uint32_t>(count >= most_[lane]) << lane;
    }
    for (uint32_t rest = full; rest != 0; rest &= rest - 1) drop_worst(lowest_bit(rest));
    return full != 0;
  }

  /// The caller's order scatters the rows over memory. A CPU follows a long one by itself.
  void prefetch_rows(const ResultRows<Scalar>& results) const {
    constexpr int per_line = 8;
    const int32_t last = smaller(k_, 4 * per_line) - 1;
    each_in(SimdLanes(), queries_.members, [&](int lane) {
      const int32_t row = queries_.row[lane];
      for (int32_t j = 0; j < last + per_line; j += per_line) {
        prefetch(results.indices.address(row, smaller(j, last)));
        if (results.distances.given()) prefetch(results.distances.address(row, smaller(j, last)));
      }
      if (results.counts.given()) prefetch(results.counts.address(row, 0));
    });
  }

  /// Returns the last distance in the row, which is infinite if it is padded.
  Scalar write(int lane, const ResultRows<Scalar>& results) {
    const int32_t row = queries_.row[lane];
    const auto found = static_cast<int32_t>(smaller<int64_t>(count_[lane], k_));
    trim_if_long(lane);
    const auto [distances, indices] = sort(lane);
    for (int32_t j = found; j < k_; ++j) {
      distances[j] = bit_cast<Word>(infinity<Scalar>);
      indices[j] = -1;
    }
    results.indices.set_row(row, k_,
                            [from = indices](int32_t j) { return static_cast<int32_t>(from[j]); });
    if (results.distances.given()) {
      results.distances.set_row(
          row, k_, [from = distances](int32_t j) { return bit_cast<Scalar>(from[j]); });
    }
    if (results.shifts.given()) results.shifts.set_row(row, k_, [](int32_t) { return Shift{}; });
    results.set_count(row, found);
    return bit_cast<Scalar>(distances[k_ - 1]);
  }

 private:
  struct Rows {
    CandidateRows<Word> in_order() const {
      return ByIndex ? CandidateRows<Word>{indices, distances}
                     : CandidateRows<Word>{distances, indices};
    }

    Word* distances;
    Word* indices;
  };

  Rows rows_of(int lane) const {
    return {memory_ + 2 * lane * layout_.row, memory_ + (2 * lane + 1) * layout_.row};
  }

  Rows sort(int lane) const {
    const Rows sorted = rows_of(layout_.size);
    const auto count = static_cast<int>(count_[lane]);
    if (k_ == 1 && count <= n) {
      pick_least(rows_of(lane).in_order(), count, sorted.in_order());
      return sorted;
    }
    Word* const spare = sorted.indices + layout_.row;
    const auto value = [](Word key) {
      return ByIndex ? static_cast<Scalar>(key) : bit_cast<Scalar>(key);
    };
    if (count < larger(14 * n, 64) ||
        !sort_by_buckets(rows_of(lane).in_order(), count, sorted.in_order(), spare, value))
      sort_by_ranks(rows_of(lane).in_order(), count, k_, sorted.in_order(), spare);
    return sorted;
  }

  /// Cheaper than sorting, though it settles no ties.
  void trim_if_long(int lane) {
    auto count = static_cast<int>(count_[lane]);
    if (count - k_ <= k_ / 4 + 32) return;
    const Word most = trim(rows_of(lane).in_order(), count, k_);
    count_[lane] = count;
    if (ByIndex) {
      last_index_[lane] = most + 1;
    } else if (bit_cast<Scalar>(most) < limit_[lane]) {
      limit_[lane] = bit_cast<Scalar>(most);
      last_index_[lane] = largest<int32_t>;
    }
  }

  void drop_worst(int lane) {
    const int64_t before = count_[lane];
    most_[lane] = most_after_drop_;
    trim_if_long(lane);
    if (count_[lane] < smaller(before, most_after_drop_ - k_ / 4)) return;

    const Rows sorted = sort(lane);
    std::copy_n(sorted.distances, k_, rows_of(lane).distances);
    std::copy_n(sorted.indices, k_, rows_of(lane).indices);
    if (!ByIndex) limit_[lane] = bit_cast<Scalar>(sorted.distances[k_ - 1]);
    last_index_[lane] = sorted.indices[k_ - 1];
    count_[lane] = k_;
  }

  const QueryColumns<Scalar>& queries_;
  int32_t k_;
  SurvivorLayout layout_;
  Word* memory_;
  int64_t most_after_drop_ = 0;
  alignas(64) Scalar limit_[lane_count];
  alignas(64) Word last_index_[lane_count];  // At the limit, only lesser indices count.
  alignas(64) int64_t count_[lane_count];
  alignas(64) int64_t most_[lane_count];
};

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
