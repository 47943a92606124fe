// The portable tree search. A packet starts at its home leaf and works outward: it takes the
// children of a node nearest first, and enters one only if some lane's own reach touches it.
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

/// The child that a single query takes next.
template <class Scalar>
struct Nearest {
  using Value = Nearest;

  PLESIO_INLINE static Nearest identity() { return {Entry<Scalar>::none(), 0}; }
  PLESIO_INLINE static Nearest join(const Nearest& a, const Nearest& b) {
    const bool takes_b = b.order < a.order || (!(a.order < b.order) && b.child > a.child);
    return takes_b ? b : a;
  }

  Entry<Scalar> order;
  int32_t child;
};

template <class ExecutionSpace, class Scalar>
struct TreeSearch {
  /// The children of the open node at one level.
  struct Children {
    Scalar gap[fanout];  // From the packet's box: no query is nearer.
    uint32_t order_key[fanout];
    int32_t least_index[fanout];
  };

  struct Storage {
    Tile<Scalar> leaf;
    Children children[max_levels];
  };

  template <class Collector>
  PLESIO_INLINE bool run(Collector& collector, int32_t /*slice*/) {
    const uint32_t active = lanes.vote(size, [&](int lane) { return packet.limit[lane] >= 0; });
    if (active == 0) return true;
    extent = lanes.template join_in<Extent<Scalar>>(active, [&](int lane) {
      return Extent<Scalar>{Box<Scalar>::around(packet.points[lane]), packet.limit[lane],
                            packet.first[lane], packet.last[lane]};
    });

    int32_t node = home_leaf(active);
    visit_leaf(collector, node, active);
    int32_t steps = 0;
    for (int level = 0; node_at(extent.first, level) != node_at(extent.last, level); ++level) {
      if (!visit_siblings(collector, level, node, steps)) return give_up();
      node /= fanout;
    }
    return true;
  }

  PLESIO_INLINE int32_t home_leaf(uint32_t active) const {
    if (job.is_self_search()) return node_at(position, 0);
    const int lane = (active >> (size / 2) & 1) != 0 ? size / 2 : lowest_bit(active);
    return job.tree.home_leaf(packet.points[lane], packet.cloud[lane], packet.first[lane],
                              packet.last[lane]);
  }

  /// Searches the siblings of a node, depth first. Returns false if the budget runs out.
  template <class Collector>
  PLESIO_INLINE bool visit_siblings(Collector& collector, int top, int32_t node, int32_t& steps) {
    uint32_t waiting[max_levels];
    int level = top;
    int32_t parent = node / fanout;
    waiting[level] = open(level, parent) & ~(1U << node % fanout);
    while (level <= top) {
      const int child = take_nearest(storage.children[level], waiting[level]);
      if (child < 0) {
        ++level;
        parent /= fanout;
        continue;
      }
      if (job.launch == Launch::thread_per_query && ++steps > job.stragglers.budget) return false;
      node = parent * fanout + child;
      const uint32_t reaching = lanes_reaching(level, node);
      if (reaching == 0) continue;
      if (level == 0) {
        visit_leaf(collector, node, reaching);
      } else {
        parent = node;
        --level;
        waiting[level] = open(level, parent);
      }
    }
    return true;
  }

  /// Measures the children of a node, and returns those that hold points of the packet's clouds.
  PLESIO_INLINE uint32_t open(int level, int32_t parent) const {
    Children& children = storage.children[level];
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

  PLESIO_INLINE uint32_t lanes_reaching(int level, int32_t node) const {
    if (size == 1) return 1;  // The packet's reach is the lane's.
    const Box<Scalar> box = job.tree.box(level, node);
    return lanes.vote(size, [&](int lane) {
      const Scalar distance = squared_distance(box, packet.points[lane]);
      return job.search.reaches(packet.reach(lane), distance, box.least_index) &
             overlaps(level, node, packet.first[lane], packet.last[lane]);
    });
  }

  template <class Collector>
  PLESIO_INLINE void visit_leaf(Collector& collector, int32_t leaf, uint32_t reaching) {
    const int32_t base = leaf * fanout;
    const Point<Scalar>* points = job.tree.points + base;
    lanes.each(fanout, [&](int slot) { storage.leaf.set(slot, points[slot]); });
    lanes.each_in(reaching, [&](int lane) {
      packet.scan(job.search, collector, lane, storage.leaf,
                  positions_within(base, packet.first[lane], packet.last[lane]));
    });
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
};

template <class ExecutionSpace, class Scalar>
void launch_tree(const PortableDevice<ExecutionSpace>& device, const Job<Scalar>& job) {
  launch_search<TreeSearch<ExecutionSpace, Scalar>>(device, "plesio::search_tree", job);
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
