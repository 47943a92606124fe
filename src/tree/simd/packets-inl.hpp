// A CPU's schedule for the best k of many queries.
//
// A packet guesses a radius from the packets before it, and takes all points within that, in the
// order of the tree's storage. The few queries that found too little try a wider one. Where the
// radius would span many leaves, the packet instead goes nearest first and shrinks its limits.
#if defined(PLESIO_TREE_SIMD_PACKETS) == defined(HWY_TARGET_TOGGLE)
#if defined(PLESIO_TREE_SIMD_PACKETS)
#undef PLESIO_TREE_SIMD_PACKETS
#else
#define PLESIO_TREE_SIMD_PACKETS
#endif

#include <utility>

#include "tree/simd/radius_guess.hpp"
#include "tree/simd/survivors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

template <class Scalar, bool ByIndex>
class GuessingPacket {
 public:
  GuessingPacket(const KernelArguments<Scalar>& arguments, const SurvivorLayout& layout,
                 RadiusGuesses<Scalar>& guesses, std::byte* memory)
      : arguments_(arguments),
        search_(arguments.search),
        guesses_(guesses),
        survivors_(queries_, search_.kept, layout, memory) {}

  void run(int32_t start, int size) {
    start_ = start;
    queries_.read(search_, arguments_.sorted_queries, start, size);
    survivors_.prefetch_rows(search_.rows);
    if (const uint32_t empty = queries_.members & ~queries_.matching; empty != 0) {
      survivors_.start(
          0, [](int) { return Scalar{0}; }, false);
      each_in(lanes_, empty, [&](int lane) { survivors_.write(lane, search_.rows); });
    }
    queries_.each_cloud([&](int32_t cloud, uint32_t members) { search_cloud(cloud, members); });
    guesses_.even.learn(search_.kept);
    guesses_.local.learn(search_.kept);
  }

 private:
  static constexpr int most_guesses = 3;
  static constexpr int spacing_rank = 8;

  void search_cloud(int32_t cloud, uint32_t members) {
    cloud_ = search_.points.span(cloud);
    const int middle = has_lane(members, lane_count / 2) ? lane_count / 2 : lowest_bit(members);
    const Point<Scalar> center{queries_.x[middle], queries_.y[middle], queries_.z[middle], 0};
    home_ = arguments_.is_self_search()
                ? node_at(start_, 0)
                : arguments_.tree.home_leaf(lanes_, center, cloud, cloud_.begin, cloud_.end() - 1);

    members = search_by_guesses(members);
    if (members == 0) return;
    survivors_.start(
        members, [&](int lane) { return queries_.limit[lane]; }, true);
    if (!walk<Order::coarse>(members)) return leave_behind(arguments_.stragglers, start_, members);
    each_in(lanes_, members, [&](int lane) { write(lane); });
  }

  /// Returns the lanes that are left.
  uint32_t search_by_guesses(uint32_t members) {
    const Box<Scalar>& home = arguments_.tree.box(0, home_);
    const auto k = static_cast<Scalar>(search_.kept);
    // Among uniform points in space, this is some 16 times the limit that a query needs.
    const Scalar widest =
        detail::squared_norm(home.high[0] - home.low[0], home.high[1] - home.low[1],
                             home.high[2] - home.low[2]) *
        (k + 6) / 22;
    auto limit = first_limits(widest / 16);

    uint32_t left = 0;
    for (int round = 0; round < most_guesses; ++round) {
      left |= members & lanes_.vote([&](int lane) { return limit[lane] > widest / 2; });
      members &= ~left;
      if (members == 0) break;
      survivors_.start(
          members, [&](int lane) { return limit[lane]; }, false);
      if (!walk<Order::position>(members)) break;
      each_in(lanes_, std::exchange(members, 0), [&](int lane) {
        const int64_t found = survivors_.count(lane);
        if (found >= search_.kept || limit[lane] == queries_.limit[lane]) return write(lane);
        const Scalar growth = smaller<Scalar>((k * 5 / 4 + 4) / static_cast<Scalar>(found + 1), 3);
        limit[lane] = smaller(queries_.limit[lane], limit[lane] * growth);
        members |= 1U << lane;
      });
    }
    return left | members;
  }

  PerLane<SimdLanes, Scalar> first_limits(Scalar without_a_guess) {
    if (ByIndex) return per_lane(lanes_, [&](int lane) { return queries_.limit[lane]; });
    has_spacing_ = guesses_.even.is_poor(search_.kept);
    if (has_spacing_) {
      const int32_t first = larger(home_ * fanout - fanout / 2, cloud_.begin);
      const int count = smaller(cloud_.end() - first, 2 * fanout);
      queries_.template measure_spacing<spacing_rank>(arguments_.tree.points + first, count,
                                                      spacing_);
    }
    const Scalar even = guesses_.even.is_known() ? guesses_.even.limit(1) : without_a_guess;
    const bool is_local = has_spacing_ && guesses_.local.is_known();
    return per_lane(lanes_, [&](int lane) {
      return smaller(queries_.limit[lane], is_local ? guesses_.local.limit(spacing_[lane]) : even);
    });
  }

  /// Returns false if it gave up.
  template <Order ChildOrder>
  bool walk(uint32_t members) {
    return walk_together<ChildOrder>(arguments_.tree, cloud_, home_, queries_, members,
                                     arguments_.stragglers.budget, survivors_);
  }

  void write(int lane) {
    const Scalar needed = smaller(survivors_.write(lane, search_.rows), queries_.limit[lane]);
    guesses_.even.note(needed, 1);
    if (has_spacing_) guesses_.local.note(needed, spacing_[lane]);
  }

  SimdLanes lanes_;
  const KernelArguments<Scalar>& arguments_;
  const SearchParameters<Scalar>& search_;
  RadiusGuesses<Scalar>& guesses_;
  QueryColumns<Scalar> queries_;
  Survivors<Scalar, ByIndex> survivors_;
  int32_t start_ = 0;  // The position of the first lane's query.
  Span cloud_ = {};    // These two are of the cloud that is being searched.
  int32_t home_ = 0;
  bool has_spacing_ = false;
  Scalar spacing_[lane_count];
};

/// The kernel. See Occupancy.
template <class Scalar, bool ByIndex>
struct SearchGuessingPackets {
  using Storage = RadiusGuesses<Scalar>;

  int64_t items() const { return divide_up(arguments.search.queries.rows, layout.size); }

  void operator()(const SimdLanes& /*lanes*/, Storage& guesses, std::byte* memory,
                  int64_t item) const {
    const auto start = static_cast<int32_t>(item * layout.size);
    GuessingPacket<Scalar, ByIndex>(arguments, layout, guesses, memory)
        .run(start, smaller(layout.size, arguments.search.queries.rows - start));
  }

  const KernelArguments<Scalar>& arguments;
  SurvivorLayout layout;
};

template <class Scalar>
void search_packets(const SimdDevice& device, const KernelArguments<Scalar>& arguments) {
  const SurvivorLayout layout(arguments.shape());
  const Workers workers = layout.need(arguments.shape()).workers(device.traits(), arguments.spill);
  if (arguments.search.by_index) {
    launch_lanes(device, "", SearchGuessingPackets<Scalar, true>{arguments, layout}, workers);
  } else {
    launch_lanes(device, "", SearchGuessingPackets<Scalar, false>{arguments, layout}, workers);
  }
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
