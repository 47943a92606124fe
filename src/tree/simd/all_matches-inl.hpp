// A CPU's kernel that counts or lists every match in open space, a vector of points at a time.
#if defined(PLESIO_TREE_SIMD_ALL_MATCHES) == defined(HWY_TARGET_TOGGLE)
#if defined(PLESIO_TREE_SIMD_ALL_MATCHES)
#undef PLESIO_TREE_SIMD_ALL_MATCHES
#else
#define PLESIO_TREE_SIMD_ALL_MATCHES
#endif

#include <algorithm>

#include "tree/simd/queries-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

/// A collector for `walk_together`.
template <class Scalar, bool Lists>
class AllMatches {
  using Word = WordOf<Scalar>;

 public:
  AllMatches(const SearchParameters<Scalar>& search, QueryColumns<Scalar>& queries)
      : search_(search), queries_(queries) {
    each_in(SimdLanes(), queries.members, [&](int lane) {
      const int32_t row = queries.row[lane];
      __builtin_prefetch(Lists ? search.lists.offsets + row : search.rows.counts.address(row, 0));
    });
    if (!Lists) return;
    each_in(SimdLanes(), queries.members, [&](int lane) {
      const int64_t* offset = search.lists.offsets + queries.row[lane];
      next_[lane] = search.lists.indices + offset[0];
      for (int64_t at = 0; at < smaller<int64_t>(offset[1] - offset[0] + 15, 64); at += 16)
        __builtin_prefetch(next_[lane] + at, 1);
    });
  }

  Reach<Scalar> reach() const {
    return Reach<Scalar>::within(SimdLanes().max([&](int lane) { return queries_.limit[lane]; }));
  }

  uint32_t reaching(const Box<Scalar>& box) const {
    uint32_t lanes = 0;
    for (int at = 0; at < lane_count; at += width<Scalar>) {
      lanes |= bits_of<Scalar>(
                   hn::Le(queries_.bounds(box, at), hn::Load(Tag<Scalar>(), queries_.limit + at)))
               << at;
    }
    return lanes;
  }

  bool take(const LeafVectors<Scalar>& leaf, uint32_t lanes) {
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = lowest_bit(lanes);
      const typename LeafVectors<Scalar>::Probe probe(queries_, lane, queries_.limit[lane]);
      int64_t count = count_[lane];
      for (int v = 0; v < leaf.size; ++v) {
        const auto measured = leaf.measure(probe, v);
        const Packer<Word> packer(measured.within);
        if constexpr (Lists) packer.store(measured.indices, staged_[lane] + count);
        count += packer.count();
      }
      count_[lane] = count;
      if (Lists && count > most_staged) flush(lane);
      if (!Lists && count >= search_.at_most) queries_.limit[lane] = -1;
    }
    return false;
  }

  bool takes_whole(const Box<Scalar>& box, int32_t size, uint32_t lanes) requires(!Lists) {
    const uint32_t whole = SimdLanes().vote([&](int lane) {
      const Point<Scalar> query{queries_.x[lane], queries_.y[lane], queries_.z[lane], 0};
      return farthest_squared_distance(box, query) <= queries_.limit[lane];
    });
    if (size == 0 || (lanes & ~whole) != 0) return false;
    each_in(SimdLanes(), lanes, [&](int lane) {
      if ((count_[lane] += size) >= search_.at_most) queries_.limit[lane] = -1;
    });
    return true;
  }

  /// In place of skipping a query's own point. See whole_nodes.hpp.
  void discount_own(const MatchSearch<Scalar>& matches, int32_t start) {
    each_in(SimdLanes(), queries_.matching, [&](int lane) {
      count_[lane] = -matches.own_matches_of(search_.query(start + lane, matches.sorted_queries));
      queries_.excluded[lane] = -1;
    });
  }

  void write() {
    each_in(SimdLanes(), queries_.members, [&](int lane) {
      if (Lists) return flush(lane);
      search_.rows.set_count(queries_.row[lane], smaller(count_[lane], search_.at_most));
    });
  }

 private:
  /// Whole vectors are stored, which would overwrite the next list.
  static constexpr int most_staged = 64;

  void flush(int lane) {
    const Word* staged = staged_[Lists ? lane : 0];
    next_[lane] = std::transform(staged, staged + count_[lane], next_[lane],
                                 [](Word index) { return static_cast<int32_t>(index); });
    count_[lane] = 0;
  }

  const SearchParameters<Scalar>& search_;
  QueryColumns<Scalar>& queries_;
  int64_t count_[lane_count] = {};
  int32_t* next_[lane_count];
  Word staged_[Lists ? lane_count : 1][most_staged + fanout];
};

/// The kernel. See Occupancy.
template <class Scalar, bool Lists>
struct CollectAllMatches {
  struct Storage {};

  int64_t items() const { return matches.packets(); }

  void operator()(const SimdLanes& /*lanes*/, Storage& /*storage*/, std::byte* /*memory*/,
                  int64_t item) const {
    const auto start = static_cast<int32_t>(item * matches.packet_size);
    QueryColumns<Scalar> queries;
    queries.read(search, matches.sorted_queries, start,
                 smaller(matches.packet_size, search.queries.rows - start));
    AllMatches<Scalar, Lists> collector(search, queries);
    if (!Lists && search.exclude_self) collector.discount_own(matches, start);
    queries.each_cloud([&](int32_t cloud, uint32_t lanes) {
      walk_together<Order::position>(matches.tree, search.points.span(cloud), no_leaf, queries,
                                     lanes, largest<int64_t>, collector);
    });
    collector.write();
  }

  const MatchSearch<Scalar>& matches;
  const SearchParameters<Scalar>& search;
};

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
