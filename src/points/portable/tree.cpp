// The portable tree search. A packet starts at its home leaf and works outward. It takes the nodes
// above the leaves together, nearest first, and enters one only if some lane's own reach touches
// it. Among the leaves of a node, each lane goes its own way.
#include "points/portable/leaf_scan.hpp"
#include "points/portable/workers.hpp"

namespace plesio::detail {
namespace {

/// What the queries of a packet have in common.
template <class Scalar>
struct Extent {
  using Value = Extent;

  PLESIO_INLINE static Extent identity() {
    return {Box<Scalar>::empty(), -1, largest<int32_t>, -1};
  }
  PLESIO_INLINE static Extent join(const Extent& a, const Extent& b) {
    return {Box<Scalar>::join(a.box, b.box), larger(a.limit, b.limit), smaller(a.first, b.first),
            larger(a.last, b.last)};
  }

  Box<Scalar> box;
  Scalar limit;
  int32_t first;
  int32_t last;
};

/// `Together` is for a GPU's packets of one query. In one kernel, it would slow the others.
template <class ExecutionSpace, class Scalar, bool Together>
struct TreeSearch {
  /// The children of the open node at one level.
  struct Children {
    Scalar gap[fanout];  // From the packet's box: no query is nearer.
    uint32_t order_key[fanout];
    int32_t least_index[fanout];
  };

  struct Storage {
    LeafBoxes<Scalar> boxes;
    Children children[max_levels - 1];
  };

  /// Some children of a node at level 1, and the lanes that may want them.
  struct Leaves {
    int32_t parent;
    uint32_t children;
    uint32_t lanes;
  };

  static constexpr int32_t steps_per_visit = 4;
  // The walk waits on memory, so more teams are worth a few spilled registers.
  static constexpr unsigned most_threads = std::is_same_v<Scalar, float> ? 1024 : 0;

  template <class Collector>
  PLESIO_INLINE bool run(Collector& collector, int32_t /*slice*/) {
    const uint32_t active = lanes.vote(size, [&](int lane) { return packet.limit[lane] >= 0; });
    if (active == 0) return true;
    extent = lanes.template join_in<Extent<Scalar>>(active, [&](int lane) {
      return Extent<Scalar>{Box<Scalar>::around(packet.points[lane]), packet.limit[lane],
                            packet.first[lane], packet.last[lane]};
    });
    reach = {extent.limit, Entry<Scalar>::none()};

    const int32_t home = home_leaf(active);
    Leaves leaves{home / fanout, 1U << home % fanout, active};
    uint32_t waiting[max_levels] = {};
    parent = leaves.parent;
    for (bool is_home = true;; is_home = false) {
      visit(collector, leaves);
      if (is_home) {
        leaves.children = ~leaves.children;
      } else if (!next_leaves(leaves, waiting)) {
        return true;
      }
      if (job.launch == Launch::thread_per_query && steps > job.stragglers.budget) return give_up();
    }
  }

  PLESIO_INLINE int32_t home_leaf(uint32_t active) const {
    if (job.is_self_search()) return node_at(position, 0);
    const int lane = (active >> (size / 2) & 1) != 0 ? size / 2 : lowest_bit(active);
    return job.tree.home_leaf(packet.points[lane], packet.cloud[lane], packet.first[lane],
                              packet.last[lane]);
  }

  /// Walks on, depth first, to the next node at level 1 that some lane reaches.
  PLESIO_INLINE bool next_leaves(Leaves& leaves, uint32_t (&waiting)[max_levels]) {
    while (true) {
      const int child = level == 0 ? -1 : take_nearest(storage.children[level - 1], waiting[level]);
      if (child < 0) {
        const int32_t node = parent;
        parent /= fanout;
        if (++level <= top) continue;
        if (node_at(extent.first, level) == node_at(extent.last, level)) return false;
        top = level;
        waiting[level] = open() & ~(1U << node % fanout);
        continue;
      }
      ++steps;
      const int32_t node = parent * fanout + child;
      const uint32_t reaching = lanes_reaching(node);
      if (reaching == 0) continue;
      if (level == 1) {
        leaves = {node, ~0U, reaching};
        return true;
      }
      parent = node;
      --level;
      waiting[level] = open();
    }
  }

  /// Measures the children of `parent`, and returns those that hold points of the packet's clouds.
  PLESIO_INLINE uint32_t open() const {
    Children& children = storage.children[level - 1];
    const int32_t first = node_at(extent.first, level);
    const int32_t last = node_at(extent.last, level);
    const Point<Scalar> center = extent.box.center();
    const Box<Scalar> own = extent.box;
    const Box<Scalar>* boxes = &job.tree.box(level, parent * fanout);
    lanes.each(smaller(fanout, last - parent * fanout + 1), [&](int child) {
      const Box<Scalar>& box = boxes[child];
      children.gap[child] = squared_distance(box, own);
      children.order_key[child] =
          job.search.order_key(squared_distance(box, center), box.least_index, child);
      children.least_index[child] = box.least_index;
    });
    return positions_within(parent * fanout, first, last);
  }

  /// Takes the nearest waiting child that is within reach; -1 if there is none.
  PLESIO_INLINE int take_nearest(const Children& children, uint32_t& waiting) const {
    if (waiting == 0) return -1;
    const auto is_in_reach = [&](int child) {
      return job.search.reaches(reach, children.gap[child], children.least_index[child]);
    };
    int nearest = 0;
    if (size > 1) {
      const uint32_t least = lanes.min(bit_width(waiting), [&](int child) {
        const bool is_taken = ((waiting >> child & 1) != 0) & is_in_reach(child);
        return children.order_key[child] | (static_cast<uint32_t>(is_taken) - 1);
      });
      if (least == ~0U) return -1;
      nearest = static_cast<int>(least % fanout);
    } else {
      waiting &= lanes.vote(bit_width(waiting), is_in_reach);
      if (waiting == 0) return -1;
      const auto order = [&](int child) {
        return Nearest<Scalar>{job.search.entry(children.gap[child], children.least_index[child]),
                               child};
      };
      nearest = lanes.template join_in<Nearest<Scalar>>(waiting, order).child;
    }
    waiting &= ~(1U << nearest);
    return nearest;
  }

  PLESIO_INLINE uint32_t lanes_reaching(int32_t node) const {
    if (size == 1) return 1;  // The packet's reach is the lane's.
    const Box<Scalar> box = job.tree.box(level, node);
    return lanes.vote(size, [&](int lane) {
      const Scalar distance = squared_distance(box, packet.points[lane]);
      return job.search.reaches(packet.reach(lane), distance, box.least_index) &
             overlaps(level, node, packet.first[lane], packet.last[lane]);
    });
  }

  /// Copies the leaves' boxes to scratch memory, and returns those within the packet's reach.
  PLESIO_INLINE uint32_t stage_boxes(const Leaves& leaves) const {
    const int32_t base = leaves.parent * fanout;
    const int32_t last = node_at(extent.last, 0);
    lanes.each(fanout, [&](int child) {
      storage.boxes.set(child, Box<Scalar>(job.tree.box(0, smaller(base + child, last))));
    });
    return leaves.children & lanes.vote(fanout, [&](int child) {
      const Box<Scalar> box = storage.boxes[child];
      return job.search.reaches(reach, squared_distance(box, extent.box), box.least_index);
    });
  }

  template <class Collector>
  PLESIO_INLINE void visit(Collector& collector, const Leaves& leaves) {
    const uint32_t waiting = stage_boxes(leaves);
    if (waiting == 0) return;
    const LeafScan<ExecutionSpace, Scalar> scan{lanes, job, packet, storage.boxes,
                                                leaves.parent * fanout};
    if constexpr (Together) {
      scan.scan_together(collector, waiting);
    } else {
      lanes.each_in(leaves.lanes, [&](int lane) { scan.scan_alone(collector, lane, waiting); });
    }
    steps += steps_per_visit;
    reach = {extent.limit, size == 1 ? packet.reach(0).worst : worst_of_all()};
  }

  /// An entry that no lane's worst exceeds. Indices matter only once all ranks are zero.
  PLESIO_INLINE Entry<Scalar> worst_of_all() const {
    constexpr int dropped_bits = 8 * sizeof(Scalar) - 32;
    const uint32_t rank = lanes.max(size, [&](int lane) {
      const auto bits = bit_cast<Bits<Scalar>>(packet.worst_rank[lane]);
      return static_cast<uint32_t>((bits + (Bits<Scalar>{1} << dropped_bits) - 1) >> dropped_bits);
    });
    if (rank != 0) return {largest<int32_t>, bit_cast<Scalar>(Bits<Scalar>{rank} << dropped_bits)};
    const uint32_t index =
        lanes.max(size, [&](int lane) { return static_cast<uint32_t>(packet.worst_index[lane]); });
    return {static_cast<int32_t>(index), 0};
  }

  PLESIO_INLINE bool give_up() const {
    const Stragglers& stragglers = job.stragglers;
    const auto start =
        lanes.template once<int32_t>([&] { return KokkosAtomics::add(stragglers.count, size); });
    lanes.each(size, [&](int lane) { stragglers.positions[start + lane] = position + lane; });
    return false;
  }

  const Lanes<ExecutionSpace>& lanes;
  const Job<Scalar>& job;
  Packet<Scalar>& packet;
  int size;
  int32_t position;  // Of the first query.
  Storage& storage;
  std::byte* unused_tile;
  Extent<Scalar> extent = {};
  Reach<Scalar> reach = {};
  int32_t parent = 0;  // The open node; its children are at `level`.
  int level = 0;
  int top = 0;  // The highest level so far.
  int32_t steps = 0;
};

template <class ExecutionSpace, class Scalar>
void launch_tree(const PortableDevice<ExecutionSpace>& device, const Job<Scalar>& job) {
  constexpr const char* label = "plesio::search_tree";
  if constexpr (!is_host_space<ExecutionSpace>) {
    if (job.launch == Launch::warp_per_query) {
      return launch_search<TreeSearch<ExecutionSpace, Scalar, true>>(device, label, job);
    }
  }
  launch_search<TreeSearch<ExecutionSpace, Scalar, false>>(device, label, job);
}

}  // namespace

template <class Device, class Scalar>
void Kernels<Device, Scalar>::search_tree(const Device& device, const Job<Scalar>& job) {
  launch_tree(device, job);
}

#define PLESIO_INSTANTIATE_FOR(Device, Scalar) \
  template void Kernels<Device, Scalar>::search_tree(const Device&, const Job<Scalar>&);
#define PLESIO_INSTANTIATE(Space)                      \
  PLESIO_INSTANTIATE_FOR(PortableDevice<Space>, float) \
  PLESIO_INSTANTIATE_FOR(PortableDevice<Space>, double)
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
