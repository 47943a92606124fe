// What a CPU's packets of queries share: how they are read, measured and led through the tree.
#if defined(PLESIO_TREE_SIMD_QUERIES) == defined(HWY_TARGET_TOGGLE)
#if defined(PLESIO_TREE_SIMD_QUERIES)
#undef PLESIO_TREE_SIMD_QUERIES
#else
#define PLESIO_TREE_SIMD_QUERIES
#endif

#include "runtime/simd/lanes-inl.hpp"
#include "tree/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

/// An index, or the bits of a distance, which order as distances do.
template <class Scalar>
using WordOf = std::make_signed_t<Bits<Scalar>>;

/// The contract's.
template <class V>
HWY_INLINE V squared_norms(V dx, V dy, V dz) {
  return hn::Add(hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy)), hn::Mul(dz, dz));
}

template <class Scalar>
Interval<Scalar> range_of(const Scalar* column, uint32_t lanes) {
  const Scalar any = column[lowest_bit(lanes)];
  const auto values = per_lane(SimdLanes(), [&](int lane) {
    const Scalar own = column[lane];
    return has_lane(lanes, lane) ? own : any;
  });
  const auto value = [&](int lane) { return values[lane]; };
  return {SimdLanes().min(value), SimdLanes().max(value)};
}

/// The queries of a packet, a member at a time.
template <class Scalar>
struct QueryColumns {
  void read(const QuerySet<Scalar>& set, const Point<Scalar>* sorted, int32_t start, int size) {
    for (int lane = 0; lane < size; ++lane) {
      const Query<Scalar> query = set.query(start + lane, sorted);
      if (!query.has_row()) continue;
      x[lane] = query.point.x;
      y[lane] = query.point.y;
      z[lane] = query.point.z;
      limit[lane] = query.limit;
      cloud[lane] = query.cloud;
      row[lane] = query.row;
      excluded[lane] = set.exclude_self ? query.point.index : -1;
      members |= 1U << lane;
      matching |= static_cast<uint32_t>(query.can_match()) << lane;
    }
  }

  /// Calls `search(cloud, lanes)` for those that can match.
  template <class Search>
  void each_cloud(const Search& search) const {
    for (uint32_t waiting = matching; waiting != 0;) {
      const int32_t own = cloud[lowest_bit(waiting)];
      const uint32_t same =
          waiting & SimdLanes().vote([&](int lane) { return cloud[lane] == own; });
      search(own, same);
      waiting &= ~same;
    }
  }

  NearBox<Scalar> near(uint32_t lanes) const {
    Box<Scalar> box{};
    const Scalar* columns[3] = {x, y, z};
    for (int c = 0; c < 3; ++c) {
      const Interval<Scalar> side = range_of(columns[c], lanes);
      box.low[c] = side.low;
      box.high[c] = side.high;
    }
    return {box};
  }

  /// From the queries of one vector of lanes to a box.
  HWY_INLINE Vector<Scalar> bounds(const Box<Scalar>& box, int first_lane) const {
    return squared_norms(gaps(box, 0, x + first_lane), gaps(box, 1, y + first_lane),
                         gaps(box, 2, z + first_lane));
  }

  /// The distance from each query to the `Rank`-th nearest of some points. It may not be finite.
  template <int Rank>
  void measure_spacing(const Point<Scalar>* points, int count, Scalar* spacings) const {
    constexpr Tag<Scalar> d;
    for (int at = 0; at < lane_count; at += width<Scalar>) {
      Vector<Scalar> least[Rank];
      for (Vector<Scalar>& distance : least) distance = hn::Set(d, infinity<Scalar>);
      for (const Point<Scalar>* p = points; p < points + count; ++p) {
        Vector<Scalar> carried = squared_norms(hn::Sub(hn::Load(d, x + at), hn::Set(d, p->x)),
                                               hn::Sub(hn::Load(d, y + at), hn::Set(d, p->y)),
                                               hn::Sub(hn::Load(d, z + at), hn::Set(d, p->z)));
        for (Vector<Scalar>& distance : least) {
          const Vector<Scalar> greater = hn::Max(distance, carried);
          distance = hn::Min(distance, carried);
          carried = greater;
        }
      }
      hn::StoreU(least[Rank - 1], d, spacings + at);
    }
  }

  HWY_INLINE static Vector<Scalar> gaps(const Box<Scalar>& box, int c, const Scalar* coordinates) {
    constexpr Tag<Scalar> d;
    const Vector<Scalar> own = hn::Load(d, coordinates);
    return hn::Sub(own, hn::Min(hn::Max(own, hn::Set(d, box.low[c])), hn::Set(d, box.high[c])));
  }

  alignas(64) Scalar x[lane_count] = {}, y[lane_count] = {}, z[lane_count] = {};
  alignas(64) Scalar limit[lane_count] = {};
  alignas(64) int32_t cloud[lane_count] = {};
  int32_t row[lane_count];
  int32_t excluded[lane_count];  // An index, or -1.
  uint32_t members = 0;          // The lanes that have a row.
  uint32_t matching = 0;
};

/// The points of a leaf, in registers while the queries that reach it pass by.
template <class Scalar>
class LeafVectors {
  using Word = WordOf<Scalar>;

  static constexpr Tag<Scalar> d{};
  static constexpr Tag<Word> of_words{};

 public:
  static constexpr int size = fanout / width<Scalar>;

  struct Probe {
    HWY_INLINE Probe(const QueryColumns<Scalar>& queries, int lane, Scalar limit)
        : x(hn::Set(d, queries.x[lane])),
          y(hn::Set(d, queries.y[lane])),
          z(hn::Set(d, queries.z[lane])),
          limit(hn::Set(d, limit)),
          excluded(hn::Set(of_words, queries.excluded[lane])) {}

    Vector<Scalar> x, y, z, limit;
    Vector<Word> excluded;
  };

  struct Measured {
    Vector<Word> distances;
    Vector<Word> indices;
    hn::Mask<Tag<Word>> within;
  };

  /// Points outside `slots` are within no limit.
  HWY_INLINE LeafVectors(const Point<Scalar>* leaf, uint32_t slots) {
    for (int v = 0; v < size; ++v) {
      Vector<Scalar> last;
      hn::LoadInterleaved4(d, &leaf[v * width<Scalar>].x, x_[v], y_[v], z_[v], last);
      indices_[v] = hn::And(hn::BitCast(of_words, last), hn::Set(of_words, largest<int32_t>));
      if (slots == ~0U) continue;
      const uint64_t bits = slots >> v * width<Scalar>;
      const auto counts = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
      x_[v] = hn::IfThenElse(counts, x_[v], hn::Set(d, not_a_number<Scalar>));
    }
  }

  HWY_INLINE Measured measure(const Probe& probe, int v) const {
    const Vector<Scalar> distances =
        squared_norms(hn::Sub(probe.x, x_[v]), hn::Sub(probe.y, y_[v]), hn::Sub(probe.z, z_[v]));
    const auto is_near = hn::RebindMask(of_words, hn::Le(distances, probe.limit));
    return {hn::BitCast(of_words, distances), indices_[v],
            hn::And(is_near, hn::Ne(indices_[v], probe.excluded))};
  }

 private:
  Vector<Scalar> x_[size], y_[size], z_[size];
  Vector<Word> indices_[size];
};

inline void leave_behind(const Stragglers& stragglers, int32_t start, uint32_t lanes) {
  int32_t place = HostAtomics::add(stragglers.count, bit_count(lanes));
  each_in(SimdLanes(), lanes, [&](int lane) { stragglers.positions[place++] = start + lane; });
}

/// Leads `lanes` through the leaves of a cloud, from `home` outward unless the order is by
/// position. Returns false if that takes more steps than `budget`. The collector has:
///
///     reach()                      of its neediest lane
///     reaching(box)                the lanes for which a box may hold something
///     take(leaf, lanes)            returns whether a reach has shrunk
///     takes_whole(box, size, lanes)   if it only counts; see whole_nodes.hpp
template <Order ChildOrder, class Scalar, class Collector>
bool walk_together(const Tree<Scalar>& tree, Span cloud, int32_t home,
                   const QueryColumns<Scalar>& queries, uint32_t lanes, int64_t budget,
                   Collector& collector) {
  using Cursor = TreeCursor<SimdLanes, Scalar, NearBox<Scalar>, ChildOrder>;
  constexpr bool goes_outward = ChildOrder != Order::position;
  const SimdLanes all;
  const int32_t last = cloud.end() - 1;
  Reach<Scalar> reach = collector.reach();
  Cursor cursor =
      goes_outward ? Cursor(all, tree, queries.near(lanes), cloud.begin, last, reach.by_index, home)
                   : Cursor(all, tree, queries.near(lanes), cloud.begin, last);
  uint32_t reaching = lanes;
  const auto enters = [&](const Box<Scalar>& box, int level, int32_t node) {
    reaching = --budget < 0 ? 0 : lanes & collector.reaching(box);
    if constexpr (requires { collector.takes_whole(box, 0, lanes); }) {
      if (reaching != 0 && may_be_whole(box, level, reach.limit))
        return !collector.takes_whole(box, whole_size(tree, level, node, cloud.begin, last),
                                      reaching);
    }
    return reaching != 0;
  };
  for (int32_t leaf = goes_outward ? home : no_leaf;; leaf = no_leaf) {
    if (leaf == no_leaf) leaf = cursor.next_leaf(reach, enters);
    if (leaf == no_leaf) return budget >= 0;
    const int32_t base = leaf * fanout;
    const LeafVectors<Scalar> points(tree.points + base, positions_within(base, cloud.begin, last));
    if (collector.take(points, reaching)) reach = collector.reach();
  }
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
