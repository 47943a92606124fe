#include "tree/simd/one_query.hpp"

#include <plesio/detail/search/candidate.hpp>
#include <plesio/detail/search/queries.hpp>
#include <plesio/detail/subnormals.hpp>
#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/simd/one_query.cpp"
#include <hwy/foreach_target.h>

#include "select/simd/ranks-inl.hpp"
#include "tree/simd/queries-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

template <class Scalar>
using LeafOf = typename OneQuerySearch<Scalar>::Leaf;

/// One vector of a leaf's points.
template <class Scalar>
struct MeasuredPoints {
  using Word = WordOf<Scalar>;

  MeasuredPoints() = default;

  HWY_INLINE MeasuredPoints(const Point<Scalar>& query, const LeafOf<Scalar>& leaf, int at) {
    constexpr Tag<Scalar> d;
    constexpr Tag<Word> of_words;
    const auto& [x, y, z] = leaf.coordinates;
    distances =
        hn::BitCast(of_words, squared_norms(hn::Sub(hn::Set(d, query.x), hn::Load(d, x + at)),
                                            hn::Sub(hn::Set(d, query.y), hn::Load(d, y + at)),
                                            hn::Sub(hn::Set(d, query.z), hn::Load(d, z + at))));
    const auto narrow = hn::Load(hn::Rebind<int32_t, Tag<Word>>(), leaf.indices + at);
    if constexpr (sizeof(Word) == sizeof(int32_t)) {
      indices = narrow;
    } else {
      indices = hn::PromoteTo(of_words, narrow);
    }
  }

  Vector<Word> distances;
  Vector<Word> indices;
};

/// The collector for k = 1. Like the next, it wants points nearer than its `reach()`, and at just
/// that distance those before its `last_index()`.
template <class Scalar>
class Nearest {
  using Word = WordOf<Scalar>;

  static constexpr Tag<Word> d{};
  static constexpr int n = width<Scalar>;

 public:
  HWY_INLINE explicit Nearest(Scalar limit)
      : key_(hn::Set(d, bit_cast<Word>(limit))), tied_(none()) {}

  HWY_INLINE Scalar reach() const { return bit_cast<Scalar>(hn::GetLane(key_)); }
  HWY_INLINE int32_t last_index() const {
    return static_cast<int32_t>(hn::GetLane(hn::MinOfLanes(d, tied_)));
  }

  HWY_INLINE void take(const Point<Scalar>& query, const LeafOf<Scalar>& leaf) {
    MeasuredPoints<Scalar> all[fanout / n];
    Vector<Word> least = key_;
    for (int v = 0; v < fanout / n; ++v) {
      all[v] = {query, leaf, v * n};
      least = hn::Min(least, all[v].distances);
    }
    least = hn::MinOfLanes(d, least);
    tied_ = hn::IfThenElse(hn::Eq(least, key_), tied_, none());
    key_ = least;
    for (const auto& [distances, indices] : all)
      tied_ = hn::Min(tied_, hn::IfThenElse(hn::Eq(distances, least), indices, none()));
  }

  HWY_INLINE int32_t finish() const { return last_index() != largest<int32_t> ? 1 : 0; }
  HWY_INLINE Candidate<Scalar> operator[](int32_t /*j*/) const { return {last_index(), reach()}; }

 private:
  HWY_INLINE static Vector<Word> none() { return hn::Set(d, largest<int32_t>); }

  Vector<Word> key_;   // In each lane.
  Vector<Word> tied_;  // Each lane's least index at that distance.
};

/// As Survivors does, it keeps all points in reach in no order, and sorts them only when they are
/// too many.
template <class Scalar>
class SeveralNearest {
  using Word = WordOf<Scalar>;

 public:
  SeveralNearest(Scalar limit, int32_t k) : worst_{largest<int32_t>, limit}, k_(k), most_(k) {}

  Scalar reach() const { return worst_.key; }
  int32_t last_index() const { return worst_.index; }

  HWY_INLINE void take(const Point<Scalar>& query, const LeafOf<Scalar>& leaf) {
    const Vector<Word> beyond = hn::Set(Tag<Word>(), bit_cast<Word>(reach()) + 1);
    for (int at = 0; at < fanout; at += width<Scalar>) {
      const auto [distances, indices] = MeasuredPoints<Scalar>(query, leaf, at);
      const Packer<Word> packer(hn::Lt(distances, beyond));
      packer.store(distances, kept_.keys + count_);
      packer.store(indices, kept_.ties + count_);
      count_ += packer.count();
    }
    if (count_ < most_) return;
    sort();
    worst_ = (*this)[k_ - 1];
    most_ = k_ + k_ / 4 + 1;
  }

  /// Returns how many there are.
  int32_t finish() {
    if (count_ != sorted_) sort();
    return count_;
  }

  Candidate<Scalar> operator[](int32_t j) const {
    return {static_cast<int32_t>(kept_.ties[j]), bit_cast<Scalar>(kept_.keys[j])};
  }

 private:
  static constexpr int most_k = OneQuerySearch<Scalar>::most_k;
  static constexpr int room = most_k + most_k / 4 + 2 * fanout;

  void sort() {
    sort_by_ranks(kept_, count_, k_, other_, rows_[4]);
    std::swap(kept_, other_);
    count_ = sorted_ = smaller(count_, k_);
  }

  Candidate<Scalar> worst_;
  int32_t k_;
  int32_t most_;
  int32_t count_ = 0;
  int32_t sorted_ = 0;
  alignas(64) Word rows_[5][room];
  CandidateRows<Word> kept_{rows_[0], rows_[1]};
  CandidateRows<Word> other_{rows_[2], rows_[3]};
};

/// The children of a node that a walk has opened.
template <class Scalar>
class OpenNode {
  static constexpr Tag<Scalar> d{};
  static constexpr int n = width<Scalar>;

 public:
  HWY_INLINE void open(const typename OneQuerySearch<Scalar>::Family& family,
                       const Point<Scalar>& query) {
    family_ = &family;
    for (int at = 0; at < fanout; at += n) {
      const auto gaps = [&](int c, Scalar coordinate) HWY_ATTR {
        const Vector<Scalar> own = hn::Set(d, coordinate);
        return hn::Sub(own, hn::Min(hn::Max(own, hn::Load(d, family.low[c] + at)),
                                    hn::Load(d, family.high[c] + at)));
      };
      hn::Store(squared_norms(gaps(0, query.x), gaps(1, query.y), gaps(2, query.z)), d,
                bounds_ + at);
    }
    waiting_ = ~0U;
    around_query_ = within(0);
  }

  /// A near child in reach that it has not yet returned, or -1.
  template <class Collector>
  HWY_INLINE int next(const Collector& collector) {
    while (true) {
      uint32_t nearest = around_query_ & waiting_;
      if (nearest == 0) nearest = waiting_ &= within(collector.reach());
      if (nearest == 0) return -1;
      const bool needs_minimum = (nearest & around_query_) == 0 && bit_count(nearest) > 2;
      const int child = needs_minimum ? nearest_waiting() : lowest_bit(nearest);
      waiting_ &= ~(1U << child);
      if (bounds_[child] < collector.reach() ||
          family_->least_index[child] < collector.last_index()) [[likely]]
        return child;
    }
  }

 private:
  HWY_INLINE uint32_t within(Scalar limit) const {
    uint32_t lanes = 0;
    for (int at = 0; at < fanout; at += n)
      lanes |= bits_of<Scalar>(hn::Le(hn::Load(d, bounds_ + at), hn::Set(d, limit))) << at;
    return lanes;
  }

  HWY_INLINE int nearest_waiting() const {
    uint32_t least = ~0U;
    for (uint32_t rest = waiting_; rest != 0; rest &= rest - 1) {
      const int lane = lowest_bit(rest);
      least = smaller<uint32_t>(least, (high_word(bounds_[lane]) & ~31U) | lane);
    }
    return static_cast<int>(least % fanout);
  }

  alignas(64) Scalar bounds_[fanout];
  const typename OneQuerySearch<Scalar>::Family* family_;
  uint32_t waiting_;
  uint32_t around_query_;
};

/// A TreeCursor takes a minimum over all lanes in each step. With no other query to overlap with,
/// that latency would be half of the time, so this walk decides by masks where it can.
template <class Scalar, class Collector>
HWY_INLINE void walk(const OneQuerySearch<Scalar>& tree, const Point<Scalar>& query,
                     Collector& collector) {
  OpenNode<Scalar> path[max_levels];
  int level = tree.top_level();
  int32_t parent = 0;
  path[level].open(tree.children(level, parent), query);
  while (true) {
    const int child = path[level].next(collector);
    if (child < 0) {
      if (level++ == tree.top_level()) return;
      parent >>= fanout_bits;
    } else if (level == 0) {
      collector.take(query, tree.leaf(parent * fanout + child));
    } else {
      parent = parent * fanout + child;
      --level;
      path[level].open(tree.children(level, parent), query);
    }
  }
}

template <class Scalar, class Collector>
HWY_INLINE int32_t collect(const OneQuerySearch<Scalar>& tree, const OneQuery<Scalar>& query,
                           const Point<Scalar>& point, Collector&& collector) {
  walk(tree, point, collector);
  const int32_t count = collector.finish();
  for (int32_t j = 0; j < query.k; ++j) {
    const Candidate<Scalar> neighbor =
        j < count ? collector[j] : Candidate<Scalar>{-1, infinity<Scalar>};
    query.indices[j] = neighbor.index + query.first_index;
    if (query.squared_distances != nullptr) query.squared_distances[j] = neighbor.key;
  }
  return count;
}

template <class Scalar>
HWY_INLINE int32_t find_in(const OneQuerySearch<Scalar>& tree, const OneQuery<Scalar>& query) {
  const KeepSubnormals mode;
  const Point<Scalar> point =
      Cloud<Scalar>{{0, 1}, query.coordinates, 0, 1, tree.dimensions()}.point(0);
  // Squaring a radius that stands for no limit would raise an overflow.
  const Scalar beyond_all = query.is_squared ? largest<Scalar> : 4 * tree.most_coordinate;
  const Scalar limit = query.max_radius >= beyond_all
                           ? largest<Scalar>
                           : limit_of<Scalar>(query.max_radius, {.is_key = query.is_squared});
  return query.k == 1 ? collect(tree, query, point, Nearest<Scalar>(limit))
                      : collect(tree, query, point, SeveralNearest<Scalar>(limit, query.k));
}

HWY_FLATTEN int32_t find_floats(const OneQuerySearch<float>& tree, const OneQuery<float>& query) {
  return find_in(tree, query);
}

HWY_FLATTEN int32_t find_doubles(const OneQuerySearch<double>& tree,
                                 const OneQuery<double>& query) {
  return find_in(tree, query);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(find_floats);
HWY_EXPORT(find_doubles);

template <class Scalar>
OneQuerySearch<Scalar>::OneQuerySearch(const Tree<Scalar>& tree, const CloudShape& shape) {
  if (shape.rows == 0 || shape.dimensions > 3) return;
  const int32_t last = shape.rows - 1;
  const int levels = level_apart(0, last) + 1;
  int32_t families = 0;
  for (int level = 0; level < levels; ++level) {
    first_family_[level] = families;
    families += node_at(last, level) / fanout + 1;
  }
  families_.resize(families);
  for (int level = 0; level < levels; ++level) {
    const int32_t nodes = node_at(last, level) + 1;
    for (int32_t node = 0; node < nodes_over(nodes) * fanout; ++node) {
      const Box<Scalar> box = node < nodes ? tree.box(level, node) : Box<Scalar>::empty();
      Family& family = families_[first_family_[level] + node / fanout];
      for (int c = 0; c < 3; ++c) {
        family.low[c][node % fanout] = box.low[c];
        family.high[c][node % fanout] = box.high[c];
      }
      family.least_index[node % fanout] = box.least_index;
    }
  }
  leaves_.resize(nodes_over(shape.rows));
  for (int64_t position = 0; position < std::ssize(leaves_) * fanout; ++position) {
    const Point<Scalar> p = tree.points[position];
    Leaf& leaf = leaves_[position / fanout];
    const Scalar coordinates[] = {p.x, p.y, p.z};
    if (p.is_present() && !std::ranges::all_of(coordinates, is_moderate)) {
      *this = {};
      return;
    }
    for (int c = 0; c < 3; ++c)
      leaf.coordinates[c][position % fanout] = p.is_present() ? coordinates[c] : infinity<Scalar>;
    leaf.indices[position % fanout] = p.index;
  }
  top_level_ = levels - 1;
  dimensions_ = shape.dimensions;
}

template <class Scalar>
int32_t OneQuerySearch<Scalar>::find(const OneQuery<Scalar>& query) const {
  if constexpr (std::is_same_v<Scalar, float>) {
    return HWY_DYNAMIC_DISPATCH(find_floats)(*this, query);
  } else {
    return HWY_DYNAMIC_DISPATCH(find_doubles)(*this, query);
  }
}

template class OneQuerySearch<float>;
template class OneQuerySearch<double>;

}  // namespace plesio::detail
#endif
