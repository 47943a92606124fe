#include "tree/simd/one_query.hpp"

#include <plesio/detail/search/cursor.hpp>
#include <plesio/detail/search/near.hpp>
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
struct NearOnePoint : NearPoint<Scalar> {
  static constexpr bool prunes_ties = true;
};

/// The best k of one query. As Survivors does, it keeps all points within its reach in no order,
/// and sorts them only when they are too many.
template <class Scalar>
class NearestOfOne {
  using Word = WordOf<Scalar>;

  static constexpr Tag<Scalar> d{};
  static constexpr Tag<Word> of_words{};
  static constexpr int n = width<Scalar>;

 public:
  NearestOfOne(const Point<Scalar>& query, Scalar limit, int32_t k)
      : query_(query), reach_(Reach<Scalar>::within(limit)), k_(k), most_(k) {}

  const Reach<Scalar>& reach() const { return reach_; }

  void take(const Point<Scalar>* leaf) { k_ == 1 ? keep_nearest(leaf) : keep_all(leaf); }

  int32_t write(const OneQuery<Scalar>& results) {
    if (count_ != sorted_) sort();
    for (int32_t j = 0; j < k_; ++j) {
      results.indices[j] =
          (j < count_ ? static_cast<int32_t>(kept_.ties[j]) : -1) + results.first_index;
    }
    for (int32_t j = 0; j < k_ && results.squared_distances != nullptr; ++j) {
      results.squared_distances[j] =
          j < count_ ? bit_cast<Scalar>(kept_.keys[j]) : infinity<Scalar>;
    }
    return count_;
  }

 private:
  static constexpr int most_k = OneQuerySearch<Scalar>::most_k;
  static constexpr int room = most_k + most_k / 4 + 2 * fanout;

  struct Measured {
    Vector<Word> distances;
    Vector<Word> indices;
    hn::Mask<Tag<Word>> within;
  };

  /// Without their sign, the bits of an absent point's NaN exceed those of any reach.
  HWY_INLINE Measured measure(const Point<Scalar>* points, Word bound) const {
    Vector<Scalar> x, y, z, last;
    hn::LoadInterleaved4(d, &points->x, x, y, z, last);
    const Vector<Word> distances = hn::BitCast(
        of_words,
        hn::Abs(squared_norms(hn::Sub(hn::Set(d, query_.x), x), hn::Sub(hn::Set(d, query_.y), y),
                              hn::Sub(hn::Set(d, query_.z), z))));
    return {distances, hn::And(hn::BitCast(of_words, last), hn::Set(of_words, largest<int32_t>)),
            hn::Lt(distances, hn::Set(of_words, bound + 1))};
  }

  void keep_nearest(const Point<Scalar>* leaf) {
    const auto bound = bit_cast<Word>(reach_.bound());
    Measured all[fanout / n];
    Vector<Word> least = hn::Set(of_words, largest<Word>);
    for (int v = 0; v < fanout / n; ++v) {
      all[v] = measure(leaf + v * n, bound);
      least = hn::Min(least, all[v].distances);
    }
    least = hn::MinOfLanes(of_words, least);
    if (hn::GetLane(least) > bound) return;
    Vector<Word> index = hn::Set(of_words, largest<Word>);
    for (const Measured& some : all)
      index = hn::IfThenElse(hn::Eq(some.distances, least), hn::Min(index, some.indices), index);
    const Candidate<Scalar> nearest{
        static_cast<int32_t>(hn::GetLane(hn::MinOfLanes(of_words, index))),
        bit_cast<Scalar>(hn::GetLane(least))};
    reach_.worst = Candidate<Scalar>::select(nearest < reach_.worst, nearest, reach_.worst);
    kept_.keys[0] = bit_cast<Word>(reach_.worst.key);
    kept_.ties[0] = reach_.worst.index;
    count_ = sorted_ = 1;
  }

  void keep_all(const Point<Scalar>* leaf) {
    const auto bound = bit_cast<Word>(reach_.bound());
    for (int at = 0; at < fanout; at += n) {
      const auto [distances, indices, within] = measure(leaf + at, bound);
      const Packer<Word> packer(within);
      packer.store(distances, kept_.keys + count_);
      packer.store(indices, kept_.ties + count_);
      count_ += packer.count();
    }
    if (count_ < most_) return;
    sort();
    reach_.worst = {static_cast<int32_t>(kept_.ties[k_ - 1]), bit_cast<Scalar>(kept_.keys[k_ - 1])};
    most_ = k_ + k_ / 4 + 1;
  }

  void sort() {
    sort_by_ranks(kept_, count_, k_, other_, rows_[4]);
    std::swap(kept_, other_);
    count_ = sorted_ = smaller(count_, k_);
  }

  Point<Scalar> query_;
  Reach<Scalar> reach_;
  int32_t k_;
  int32_t most_;
  int32_t count_ = 0;
  int32_t sorted_ = 0;
  alignas(64) Word rows_[5][room];
  CandidateRows<Word> kept_{rows_[0], rows_[1]};
  CandidateRows<Word> other_{rows_[2], rows_[3]};
};

template <class Scalar>
HWY_INLINE int32_t find_in(const OneQuerySearch<Scalar>& tree, const OneQuery<Scalar>& query,
                           const Point<Scalar>& point, Scalar limit) {
  const SimdLanes lanes;
  NearestOfOne<Scalar> nearest(point, limit, query.k);
  TreeCursor<SimdLanes, Scalar, NearOnePoint<Scalar>, Order::stacked, OneQuerySearch<Scalar>>
      cursor(lanes, tree, {point}, 0, tree.size() - 1);
  for (int32_t leaf = 0; limit >= 0 && (leaf = cursor.next_leaf(nearest.reach())) != no_leaf;)
    nearest.take(tree.leaf(leaf));
  return nearest.write(query);
}

HWY_FLATTEN int32_t find_floats(const OneQuerySearch<float>& tree, const OneQuery<float>& query,
                                const Point<float>& point, float limit) {
  return find_in(tree, query, point, limit);
}

HWY_FLATTEN int32_t find_doubles(const OneQuerySearch<double>& tree, const OneQuery<double>& query,
                                 const Point<double>& point, double limit) {
  return find_in(tree, query, point, limit);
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
  points_ = tree.points;
  size_ = shape.rows;
  dimensions_ = shape.dimensions;
}

template <class Scalar>
int32_t OneQuerySearch<Scalar>::find(const OneQuery<Scalar>& query) const {
  const KeepSubnormals mode;
  const Cloud<Scalar> alone{{0, 1}, query.coordinates, 0, 1, dimensions_};
  const Point<Scalar> point = alone.point(0);
  // Squaring a radius that stands for no limit would raise an overflow.
  const bool is_key = query.is_squared || query.max_radius >= largest<Scalar>;
  const Scalar limit =
      point.is_present() ? limit_of<Scalar>(query.max_radius, {.is_key = is_key}) : -1;
  if constexpr (std::is_same_v<Scalar, float>) {
    return HWY_DYNAMIC_DISPATCH(find_floats)(*this, query, point, limit);
  } else {
    return HWY_DYNAMIC_DISPATCH(find_doubles)(*this, query, point, limit);
  }
}

template class OneQuerySearch<float>;
template class OneQuerySearch<double>;

}  // namespace plesio::detail
#endif
