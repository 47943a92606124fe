// The kernels of farthest point sampling on the tree. See rounds.hpp.
#pragma once

#include "runtime/stop_flag.hpp"
#include "tree/build.hpp"
#include "tree/sampling/rounds.hpp"

namespace plesio::detail {

template <class Scalar>
struct TreeSampling {
  SamplingJob<Scalar> job;
  KeyedTree<Scalar> tree;
  Scalar* clearances;  // By position.
  // Bounds on those of a leaf, and of a node above leaves. Cloud c's part of node i is at i + c.
  Scalar* leaf_bounds;
  Scalar* node_bounds;
  SamplingRound<Scalar>* rounds;
};

template <class Scalar>
struct StartClearances : TreeSampling<Scalar> {
  PLESIO_INLINE void operator()(int64_t i) const {
    const Clouds<Scalar>& points = this->job.points;
    const int64_t leaves = nodes_over(points.rows);
    if (i < leaves * fanout)
      this->clearances[i] =
          this->tree.points[i].is_present() ? infinity<Scalar> : no_clearance<Scalar>;
    if (i < leaves + points.count) this->leaf_bounds[i] = this->node_bounds[i] = infinity<Scalar>;
  }
};

/// If the start is not finite, the first round finds the first point that is.
template <class Scalar>
struct StartRounds : TreeSampling<Scalar> {
  static constexpr int workers = 32;  // For each cloud.

  PLESIO_INLINE void operator()(int64_t item) const {
    const SamplingJob<Scalar>& own = this->job;
    const auto c = static_cast<int32_t>(item / workers);
    const Cloud<Scalar> cloud = own.points[c];
    const int32_t finite = partition_point(
        0, cloud.size, [&](int32_t i) { return this->tree.points[cloud.begin + i].is_present(); });
    const int32_t wanted = smaller(own.wanted(c), finite);
    own.end_row(c, wanted, static_cast<int32_t>(item % workers), workers);
    if (item % workers != 0) return;

    SamplingRound<Scalar>& round = this->rounds[c];
    round.picks[0] = cloud.point(own.start(c));
    round.made = round.fresh = wanted != 0 && round.picks[0].is_present() ? 1 : 0;
    if (round.made != 0) own.indices.set(c, 0, own.start(c));
    round.number = round.made < wanted ? 0 : round.over;
    round.tasks_taken = round.tasks_done = round.listed = round.highest = 0;
    round.bar = {0, largest<int32_t>};
    round.margin = 1;
    round.wanted = wanted;
  }
};

/// The parallel part, for one node above leaves. Each lane holds one of its leaves.
template <LaneModel Lanes, class Atomics, class Scalar>
class NodeSweep {
 public:
  PLESIO_INLINE NodeSweep(const Lanes& lanes, const TreeSampling<Scalar>& all, int32_t cloud,
                          int32_t node)
      : lanes_(lanes),
        all_(all),
        round_(all.rounds[cloud]),
        rows_(all.job.points.span(cloud)),
        cloud_(cloud),
        node_(node),
        bound_(all.node_bounds[node + cloud]) {}

  /// Returns the largest clearance in it.
  PLESIO_INLINE Scalar run() {
    const bool has_box = all_.job.points.rows > fanout * fanout;
    const Box<Scalar> box = all_.tree.box(has_box ? 1 : 0, node_);
    const int32_t fresh = round_.fresh;
    for (int32_t first = 0; first < fresh; first += lane_count) {
      const Point<Scalar>* picks = round_.picks + first;
      const uint32_t near = lanes_.vote([&](int lane) {
        return first + lane < fresh && (!has_box || squared_distance(box, picks[lane]) <= bound_);
      });
      if (near != 0) lower(picks, near);
    }
    if (lanes_.uniform(bound_ >= round_.bar.clearance)) list_contenders();
    if (!is_open_) return bound_;
    lanes_.sync();
    each_in(lanes_, own_,
            [&](int lane) { all_.leaf_bounds[leaf(lane) + cloud_] = leaf_bounds_[lane]; });
    on_lane(lanes_, 0, [&] { all_.node_bounds[node_ + cloud_] = bound_; });
    return bound_;
  }

 private:
  PLESIO_INLINE int32_t leaf(int lane) const { return node_ * fanout + lane; }

  PLESIO_INLINE uint32_t own_points(int lane) const {
    return positions_within(leaf(lane) * fanout, rows_.begin, rows_.end() - 1);
  }

  PLESIO_INLINE void open() {
    if (is_open_) return;
    is_open_ = true;
    own_ = positions_within(leaf(0), node_at(rows_.begin, 0), node_at(rows_.end() - 1, 0));
    lanes_.each([&](int lane) {
      leaf_bounds_[lane] =
          has_lane(own_, lane) ? all_.leaf_bounds[leaf(lane) + cloud_] : no_clearance<Scalar>;
    });
  }

  PLESIO_INLINE void lower(const Point<Scalar>* picks, uint32_t near) {
    open();
    const auto boxes = one_for_each_lane(lanes_, &all_.tree.box(0, leaf(0)));
    PerLane<Lanes, uint32_t> reaching = {};
    for (; near != 0; near &= near - 1) {
      const Point<Scalar> pick = picks[lowest_bit(near)];
      const uint32_t bit = near & (0 - near);
      lanes_.each([&](int lane) {
        reaching[lane] |= squared_distance(boxes[lane], pick) <= leaf_bounds_[lane] ? bit : 0;
      });
    }
    for (uint32_t left = own_ & lanes_.vote([&](int lane) { return reaching[lane] != 0; });
         left != 0; left &= left - 1) {
      const int child = lowest_bit(left);
      lower_leaf(child, picks, lanes_.from(child, [&](int lane) { return reaching[lane]; }));
    }
    bound_ = lanes_.max([&](int lane) { return leaf_bounds_[lane]; });
  }

  PLESIO_INLINE void lower_leaf(int child, const Point<Scalar>* picks, uint32_t reaching) {
    Scalar* const stored = all_.clearances + leaf(child) * fanout;
    const Point<Scalar>* const points = all_.tree.points + leaf(child) * fanout;
    const uint32_t own = own_points(child);
    PerLane<Lanes, Scalar> x, y, z, clearances;  // NOLINT(readability-isolate-declaration)
    lanes_.each([&](int lane) {
      const Point<Scalar> p = points[lane];
      x[lane] = p.x;
      y[lane] = p.y;
      z[lane] = p.z;
      clearances[lane] = no_clearance<Scalar>;
    });
    each_of(own, [&](int lane) { clearances[lane] = stored[lane]; });
    for (; reaching != 0; reaching &= reaching - 1) {
      const Point<Scalar> pick = picks[lowest_bit(reaching)];
      lanes_.each([&](int lane) {
        const Point<Scalar> p{x[lane], y[lane], z[lane], 0};
        clearances[lane] = smaller(clearances[lane], squared_distance(p, pick));
      });
    }
    each_of(own, [&](int lane) { stored[lane] = clearances[lane]; });
    const auto most = bit_cast<Scalar>(lanes_.max(
        [&](int lane) { return bit_cast<std::make_signed_t<Bits<Scalar>>>(clearances[lane]); }));
    on_lane(lanes_, child, [&] { leaf_bounds_[child] = most; });
  }

  /// `each_in`, which a CPU vectorizes for a whole leaf.
  template <class Body>
  PLESIO_INLINE void each_of(uint32_t mask, const Body& body) const {
    Lanes::is_serial&& mask == ~0U ? lanes_.each(body) : each_in(lanes_, mask, body);
  }

  PLESIO_INLINE void list_contenders() {
    open();
    const Standing<Scalar> bar = round_.bar;
    uint32_t left = vote_in(lanes_, own_, [&](int lane) {
      return Standing<Scalar>{leaf_bounds_[lane], all_.tree.box(0, leaf(lane)).least_index}.beats(
          bar);
    });
    for (; left != 0; left &= left - 1) {
      const int32_t base = leaf(lowest_bit(left)) * fanout;
      const uint32_t own = own_points(lowest_bit(left));
      const uint32_t above = lanes_.vote([&](int lane) {
        return has_lane(own, lane) &&
               Standing<Scalar>{all_.clearances[base + lane], all_.tree.points[base + lane].index}
                   .beats(bar);
      });
      if (above == 0) continue;
      const int32_t first = lanes_.from(0, [&](int lane) {
        if (lane != 0) return 0;
        const int32_t known = Atomics::load(&round_.listed);
        return known > round_.capacity ? known : Atomics::add(&round_.listed, bit_count(above));
      });
      if (first > round_.capacity) return;
      each_in(lanes_, above, [&](int lane) {
        const int32_t slot = first + rank_in(above, lane);
        if (slot >= round_.capacity) return;
        round_.contenders[slot] = all_.tree.points[base + lane];
        round_.clearances[slot] = all_.clearances[base + lane];
      });
    }
  }

  const Lanes& lanes_;
  const TreeSampling<Scalar>& all_;
  SamplingRound<Scalar>& round_;
  Span rows_;
  int32_t cloud_;
  int32_t node_;
  Scalar bound_;
  bool is_open_ = false;  // The two below are then known.
  uint32_t own_ = 0;
  PerLane<Lanes, Scalar> leaf_bounds_ = {};
};

/// Runs all rounds, since only the device knows how many there are. Workers take a round's tasks in
/// order, and whoever finishes the last one holds the contest. They wait only for tasks that
/// running workers have taken, so they need not all be resident at once. See Occupancy.
template <LaneModel Lanes, class Atomics, class Scalar>
struct SampleInRounds {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = 4,
                                       .resident_warps = std::is_same_v<Scalar, float> ? 16 : 8,
                                       .loops = false};

  PLESIO_INLINE int64_t items() const { return int64_t{all.job.points.count} * workers; }

  double nanoseconds() const { return 50.0 * all.job.points.rows; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    const auto c = static_cast<int32_t>(item / workers);
    SamplingRound<Scalar>& round = all.rounds[c];
    while (true) {
      int64_t number = 0;  // On the first lane.
      const int32_t task = lanes.from(0, [&](int lane) {
        if (lane != 0) return 0;
        const int64_t ticket = Atomics::add(&round.tasks_taken, int64_t{1});
        while ((number = Atomics::load(&round.number)) < ticket / tasks) Atomics::pause();
        return number == round.over ? -1 : static_cast<int32_t>(ticket % tasks);
      });
      if (task < 0) return;
      meet(lanes);
      sweep(lanes, c, task);
      meet(lanes);
      const int is_last = lanes.from(0, [&](int lane) {
        return static_cast<int>(lane == 0 &&
                                Atomics::add(&round.tasks_done, int64_t{1}) % tasks == tasks - 1);
      });
      if (is_last == 0) continue;
      meet(lanes);
      const bool goes_on = Contest<Lanes, Scalar>(lanes, round).run([&](int32_t j, int32_t index) {
        all.job.indices.set(c, j, index);
      });
      meet(lanes);
      on_lane(lanes, 0, [&] {
        Atomics::max(&round.number, goes_on && !stop.is_set() ? number + 1 : round.over);
      });
    }
  }

  /// Orders the reads and writes of all lanes with the first lane's atomics.
  PLESIO_INLINE static void meet(const Lanes& lanes) {
    lanes.sync();
    Atomics::fence();
    lanes.sync();
  }

  PLESIO_INLINE void sweep(const Lanes& lanes, int32_t c, int32_t task) const {
    const Span rows = all.job.points.span(c);
    Scalar highest = 0;
    for (int32_t node = node_at(rows.begin, 1) + task; node <= node_at(rows.end() - 1, 1);
         node += tasks)
      highest = larger(highest, NodeSweep<Lanes, Atomics, Scalar>(lanes, all, c, node).run());
    auto* known = &all.rounds[c].highest;
    const auto bits = bit_cast<std::make_signed_t<Bits<Scalar>>>(highest);
    on_lane(lanes, 0, [&] {
      if (bits > Atomics::load(known)) Atomics::max(known, bits);
    });
  }

  TreeSampling<Scalar> all;
  int32_t workers;  // These two are for each cloud.
  int32_t tasks;
  StopFlag stop;
};

/// It has the calls of a Sampler.
template <class Device, class Scalar>
class TreeSampler {
 public:
  TreeSampler(const Device& device, const CloudShape& shape) : device_(device), shape_(shape) {}

  static bool needs_columns() { return false; }

  void carve(Carver& carver) {
    const int64_t leaves = nodes_over(shape_.rows);
    all_ = {{},
            carve_tree<Scalar>(carver, shape_),
            carver.take<Scalar>(leaves * fanout),
            carver.take<Scalar>(leaves + shape_.count),
            carver.take<Scalar>(leaves + shape_.count),
            carver.take<SamplingRound<Scalar>>(shape_.count)};
    buffers_ = {carver, device_, shape_, shape_.rows};
  }

  void run(const SamplingJob<Scalar>& job) {
    using Kernel = SampleInRounds<typename Device::Lanes, typename Device::Atomics, Scalar>;
    all_.job = job;
    build_tree(device_, job.points, all_.tree, buffers_);
    device_.for_each("plesio::start_clearances",
                     int64_t{nodes_over(shape_.rows)} * fanout + shape_.count,
                     StartClearances<Scalar>{all_});
    device_.for_each("plesio::start_rounds", int64_t{shape_.count} * StartRounds<Scalar>::workers,
                     StartRounds<Scalar>{all_});

    const int64_t resident =
        device_.traits().processors * (Device::is_host ? 1 : Kernel::occupancy.resident_warps);
    const int32_t nodes = node_at(shape_.likely_size, 1) + 1;
    const auto workers = static_cast<int32_t>(clamp<int64_t>(resident / shape_.count, 1, nodes));
    Kernel kernel{all_, workers, Device::is_host ? smaller(4 * workers - 3, nodes) : workers, {}};
    if constexpr (Device::is_host) kernel.stop = device_.stop_flag();
    launch_lanes(device_, "plesio::sample_in_rounds", kernel, Workers{kernel.items()});
  }

 private:
  const Device& device_;
  CloudShape shape_;
  TreeSampling<Scalar> all_ = {};
  SortBuffers<Scalar> buffers_;
};

}  // namespace plesio::detail
