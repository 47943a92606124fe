// A CPU's schedule for the nearest of many queries under a wide metric. A packet goes nearest
// first, and shrinks its limits as it goes. In few dimensions it first tries a guessed radius.
#if defined(PLESIO_TREE_SIMD_WIDE_PACKETS) == defined(HWY_TARGET_TOGGLE)
#if defined(PLESIO_TREE_SIMD_WIDE_PACKETS)
#undef PLESIO_TREE_SIMD_WIDE_PACKETS
#else
#define PLESIO_TREE_SIMD_WIDE_PACKETS
#endif

#include <plesio/detail/search/wide.hpp>
#include "tree/simd/radius_guess.hpp"
#include "tree/simd/survivors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

/// The distances from a packet's queries to the points of a leaf. Survivors take it as they do
/// LeafVectors.
template <class Scalar>
struct MeasuredLeaf {
  using Word = WordOf<Scalar>;

  static constexpr int size = LeafVectors<Scalar>::size;

  struct Probe {
    Probe(const QueryColumns<Scalar>& queries, int lane, Scalar limit)
        : lane(lane), limit(limit), excluded(queries.excluded[lane]) {}

    int lane;
    Scalar limit;
    Word excluded;
  };

  HWY_INLINE typename LeafVectors<Scalar>::Measured measure(const Probe& probe, int v) const {
    constexpr Tag<Scalar> d;
    constexpr Tag<Word> of_words;
    const Vector<Scalar> own = hn::LoadU(d, distances[probe.lane].values + v * width<Scalar>);
    const Vector<Word> index = hn::LoadU(of_words, indices + v * width<Scalar>);
    const auto is_near = hn::RebindMask(of_words, hn::Le(own, hn::Set(d, probe.limit)));
    return {hn::BitCast(of_words, own), index,
            hn::And(is_near, hn::Ne(index, hn::Set(of_words, probe.excluded)))};
  }

  HWY_INLINE bool has_any(int lane, Scalar limit) const {
    constexpr Tag<Scalar> d;
    auto any = hn::FirstN(d, 0);
    for (int at = 0; at < fanout; at += width<Scalar>)
      any = hn::Or(any, hn::Le(hn::Load(d, distances[lane].values + at), hn::Set(d, limit)));
    return !hn::AllFalse(d, any);
  }

  alignas(64) PerLane<SimdLanes, Scalar> distances[lane_count];
  Word indices[fanout];
};

template <class Scalar>
class WidePacket {
  using Cursor = TreeCursor<SimdLanes, Scalar, NearWideBox<Scalar>, Order::coarse>;

 public:
  WidePacket(const KernelArguments<Scalar>& arguments, const SurvivorLayout& layout,
             RadiusGuess<Scalar>& guess, std::byte* memory)
      : arguments_(arguments),
        search_(arguments.search),
        guess_(guess),
        survivors_(queries_, search_.kept, layout, memory) {}

  void run(int32_t start, int size) {
    queries_.read(search_, arguments_.sorted_queries, start, size);
    each_in(lanes_, queries_.matching, [&](int lane) {
      const Cloud<Scalar> cloud = search_.queries[queries_.cloud[lane]];
      for (int c = 0; c < cloud.dimensions; ++c)
        columns_[c][lane] = cloud[queries_.row[lane] - cloud.begin][c];
    });
    survivors_.prefetch_rows(search_.rows);
    restart(0);
    write(queries_.members & ~queries_.matching);
    queries_.each_cloud([&](int32_t cloud, uint32_t members) {
      const Span span = search_.points.span(cloud);
      const int32_t home = arguments_.is_self_search() ? node_at(start, 0) : no_leaf;
      members = search_by_guess(span, home, members);
      if (members == 0) return;
      restart(members);
      walk(span, home, members) ? write(members)
                                : leave_behind(arguments_.stragglers, start, members);
    });
    guess_.learn(search_.kept);
  }

 private:
  /// In more, a radius with room to spare reaches too many leaves.
  static constexpr int most_guessed_dimensions = 4;

  /// Returns the lanes that are left.
  uint32_t search_by_guess(Span cloud, int32_t home, uint32_t members) {
    if (search_.metric.dimensions > most_guessed_dimensions || !guess_.is_known() ||
        guess_.is_poor(search_.kept))
      return members;
    const Scalar limit = guess_.limit(1);
    survivors_.start(
        members, [&](int lane) { return smaller(limit, queries_.limit[lane]); }, false);
    if (!walk(cloud, home, members)) return members;
    const uint32_t left = members & lanes_.vote([&](int lane) {
      return (survivors_.count(lane) < search_.kept) & (limit < queries_.limit[lane]);
    });
    write(members & ~left);
    return left;
  }

  void restart(uint32_t members) {
    survivors_.start(
        members, [&](int lane) { return queries_.limit[lane]; }, true);
  }

  HWY_NOINLINE void write(uint32_t members) {
    for (; members != 0; members &= members - 1) {
      const int lane = lowest_bit(members);
      const Scalar needed = smaller(survivors_.write(lane, search_.rows), queries_.limit[lane]);
      if (has_lane(queries_.matching, lane)) guess_.note(needed, 1);
    }
  }

  /// Returns false if it gave up.
  bool walk(Span cloud, int32_t home, uint32_t members) {
    WideBox<Scalar> region = {};
    WidePoint<Scalar> middle = {};
    for (int c = 0; c < search_.metric.dimensions; ++c) {
      region.sides[c] = range_of(columns_[c], members);
      middle.at[c] = region.sides[c].low / 2 + region.sides[c].high / 2;
    }
    const NearWideBox<Scalar> near{search_.metric, region, middle};
    const Tree<Scalar>& tree = arguments_.tree;
    const int32_t last = cloud.end() - 1;
    Cursor cursor = home == no_leaf ? Cursor(lanes_, tree, near, cloud.begin, last)
                                    : Cursor(lanes_, tree, near, cloud.begin, last, false, home);

    int64_t budget = arguments_.stragglers.budget;
    uint32_t reaching = members;
    const auto enters = [&](const Box<Scalar>& box, int level, int32_t node) {
      reaching = --budget < 0
                     ? 0
                     : members & lanes_reaching(
                                     box, tree.further_under(level, node / fanout) + node % fanout);
      return reaching != 0;
    };
    Reach<Scalar> reach = survivors_.reach();
    for (int32_t leaf = home;; leaf = no_leaf) {
      if (leaf == no_leaf) leaf = cursor.next_leaf(reach, enters);
      if (leaf == no_leaf) return budget >= 0;
      const uint32_t own = positions_within(leaf * fanout, cloud.begin, last);
      const uint32_t hitting = lanes_.call([&] { return measure(leaf, own, reaching); });
      if (survivors_.take(leaf_, hitting)) reach = survivors_.reach();
    }
  }

  uint32_t lanes_reaching(const Box<Scalar>& box, const Interval<Scalar>* further) const {
    const auto bounds = search_.metric.distances(lanes_, [&](int c, int lane) {
      return separation(Interval<Scalar>{columns_[c][lane], columns_[c][lane]},
                        side(c, box, further));
    });
    return survivors_.reaching(
        box.least_index, [&](int at) { return hn::LoadU(Tag<Scalar>(), bounds.values + at); });
  }

  /// Fills `leaf_`, and returns the lanes that have a point within their limit.
  uint32_t measure(int32_t leaf, uint32_t own, uint32_t reaching) {
    uint32_t hitting = 0;
    with_norm(search_.metric.norm, [&]<class N>(N) {
      hitting = search_.metric.wraps ? measure_in<Form<N, true>>(leaf, own, reaching)
                                     : measure_in<Form<N, false>>(leaf, own, reaching);
    });
    return hitting;
  }

  template <class F>
  uint32_t measure_in(int32_t leaf, uint32_t own, uint32_t reaching) {
    const LeafColumns<Scalar> points(lanes_, arguments_.tree.points + leaf * fanout);
    const Scalar* further = arguments_.tree.further_in(leaf);
    lanes_.each([&](int slot) { leaf_.indices[slot] = points[slot].index; });
    uint32_t hitting = 0;
    for (; reaching != 0; reaching &= reaching - 1) {
      const int lane = lowest_bit(reaching);
      auto& distances = leaf_.distances[lane] =
          search_.metric.join_terms(F{}, lanes_, [&](int c, int slot) {
            return separation(columns_[c][lane], coordinate(c, points[slot], further + slot));
          });
      each_in(lanes_, ~own, [&](int slot) { distances[slot] = infinity<Scalar>; });
      hitting |= static_cast<uint32_t>(leaf_.has_any(lane, survivors_.limits()[lane])) << lane;
    }
    return hitting;
  }

  SimdLanes lanes_;
  const KernelArguments<Scalar>& arguments_;
  const SearchParameters<Scalar>& search_;
  RadiusGuess<Scalar>& guess_;
  QueryColumns<Scalar> queries_;
  Survivors<Scalar, false> survivors_;
  alignas(64) Scalar columns_[most_tree_dimensions][lane_count] = {};
  MeasuredLeaf<Scalar> leaf_;
};

/// The kernel. See Occupancy.
template <class Scalar>
struct SearchWidePackets {
  using Storage = RadiusGuess<Scalar>;

  int64_t items() const { return divide_up(arguments.search.queries.rows, layout.size); }

  void operator()(const SimdLanes& /*lanes*/, Storage& guess, std::byte* memory,
                  int64_t item) const {
    const auto start = static_cast<int32_t>(item * layout.size);
    WidePacket<Scalar>(arguments, layout, guess, memory)
        .run(start, smaller(layout.size, arguments.search.queries.rows - start));
  }

  const KernelArguments<Scalar>& arguments;
  SurvivorLayout layout;
};

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
