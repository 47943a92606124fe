// Sorts points and fits the tree over them, on any Device. In up to 3 dimensions they are sorted
// along the curve, and in more by median_splits.hpp.
#pragma once

#include "runtime/prefetch.hpp"
#include "runtime/scratch.hpp"
#include "tree/frame.hpp"
#include "tree/keyed_tree.hpp"
#include "tree/refine_runs.hpp"

namespace plesio::detail {

/// Where some points are to be divided.
template <class Scalar>
struct Split {
  int32_t axis;
  Scalar middle;
};

/// The temporaries of `sort_points`, for up to `rows` rows in clouds like these.
template <class Scalar>
struct SortBuffers {
  SortBuffers() = default;
  SortBuffers(Carver& carver, const Device& device, const CloudShape& like, int32_t rows,
              bool by_medians = false) {
    if (rows == 0) return;
    words = carver.take<uint64_t>(rows);
    other_words = carver.take<uint64_t>(rows);
    spare = carver.take<std::byte>(device.spare_bytes(rows));
    if (by_medians || like.dimensions > 3) {
      splits = carver.take<Split<Scalar>>(int64_t{like.count} + nodes_over(rows));
      return;
    }
    spare_points = carver.take<Point<Scalar>>(rows);
    runs = carver.take<Run>(nodes_over(rows));
    sample = carver.take<Box<Scalar>>(1);
    passes = carver.take<Passes>(1);
  }

  Split<Scalar>* splits = nullptr;
  uint64_t* words = nullptr;
  uint64_t* other_words = nullptr;
  Point<Scalar>* spare_points = nullptr;
  Run* runs = nullptr;
  Box<Scalar>* sample = nullptr;
  Passes* passes = nullptr;
  void* spare = nullptr;
};

/// The part of a tree that `sort_points` fills. Queries need no more.
template <class Scalar>
KeyedTree<Scalar> carve_order(Carver& carver, const CloudShape& shape) {
  KeyedTree<Scalar> order;
  order.points = carver.take<Point<Scalar>>(int64_t{nodes_over(shape.rows)} * fanout);
  order.frame = carver.take<Box<Scalar>>(1);
  order.curve = Curve(shape);
  order.likely_size = shape.likely_size;
  return order;
}

template <class Scalar>
KeyedTree<Scalar> carve_tree(Carver& carver, const CloudShape& shape) {
  const int32_t leaves = nodes_over(shape.rows);
  KeyedTree<Scalar> tree = carve_order<Scalar>(carver, shape);
  tree.series_sum = series_sum_of(leaves);
  tree.boxes = carver.take<Box<Scalar>>(tree.level_start(max_levels) + fanout);
  if (shape.dimensions <= 3) {
    tree.leaf_keys = carver.take<uint64_t>(leaves);
    return tree;
  }
  tree.further = static_cast<int32_t>(divide_up(shape.dimensions, 4)) * 4 - 3;
  const int64_t row = int64_t{tree.further} * fanout;
  tree.further_coordinates = carver.take<Scalar>(leaves * row);
  tree.further_sides =
      carver.take<Interval<Scalar>>((tree.level_start(max_levels) - tree.level_start(1) + 1) * row);
  return tree;
}

/// An item is `Count` rows, for a CPU's vector lanes.
template <class Scalar, int Count>
struct MakeSortWords {
  PLESIO_INLINE void operator()(int64_t item) const {
    Point<Scalar> points[Count];
    uint64_t rest[Count];  // Of a word, beside the cell.
    const auto size = static_cast<int>(smaller<int64_t>(clouds.rows - item * Count, Count));
    for (int i = 0; i < Count; ++i) {
      const auto row = static_cast<int32_t>(item * Count + smaller(i, size - 1));
      const int32_t c = clouds.cloud_of(row);
      const Cloud<Scalar> cloud = clouds[c];
      points[i] = cloud.point(row - cloud.begin);
      rest[i] = curve.key(c, 0) << curve.row_bits | row;
    }
    uint64_t cells[Count];
    curve.find_cells(*frame, points, cells);
    for (int i = 0; i < (Count == 1 ? 1 : size); ++i)
      words[item * Count + i] = cells[i] << curve.row_bits | rest[i];
  }

  Clouds<Scalar> clouds;
  Curve curve;
  const Box<Scalar>* frame;
  uint64_t* words;
};

template <class Scalar>
struct GatherPoints : RunBuffers<Scalar> {
  PLESIO_INLINE void operator()(int64_t position) const {
    constexpr int ahead = 32;
    if (clouds.count == 1 && position + ahead < clouds.rows) {
      prefetch(clouds[0][static_cast<int64_t>(words[position + ahead] & row_mask)].data);
    }
    Point<Scalar> p = Point<Scalar>::absent(0);
    if (position < clouds.rows) p = clouds.point(static_cast<int32_t>(words[position] & row_mask));
    this->before_pass(this->runs[position / fanout], 0)[position] = p;
  }

  Clouds<Scalar> clouds;
  const uint64_t* words;
  uint64_t row_mask;
};

template <class Scalar>
struct FitBoxes {
  PLESIO_INLINE Box<Scalar> child(int32_t i) const {
    if (level == 0) return Box<Scalar>::around(Point<Scalar>(tree.points[i]));
    return tree.box(level - 1, smaller(i, children - 1));
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    const auto node = static_cast<int32_t>(item);
    Box<Scalar> box = Box<Scalar>::empty();
    for (int i = 0; i < fanout; ++i) box = Box<Scalar>::join(box, child(node * fanout + i));
    tree.box(level, node) = box;
  }

  KeyedTree<Scalar> tree;
  int level;
  int32_t children;
};

/// An item is one further side of one node. An absent point's coordinates are NaN, and drop out.
template <class Scalar>
struct FitFurtherSides : FitBoxes<Scalar> {
  PLESIO_INLINE void operator()(int64_t item) const {
    const Tree<Scalar>& all = this->tree;
    const auto node = static_cast<int32_t>(item / all.further);
    const int64_t row = item % all.further * fanout;
    Interval<Scalar> side{infinity<Scalar>, -infinity<Scalar>};
    for (int i = 0; i < smaller(fanout, this->children - node * fanout); ++i) {
      const Scalar x = this->level == 0 ? all.further_in(node)[row + i] : 0;
      const Interval<Scalar> own = this->level == 0
                                       ? Interval<Scalar>{x, x}
                                       : all.further_under(this->level - 1, node)[row + i];
      side = {smaller(side.low, own.low), larger(side.high, own.high)};
    }
    all.further_under(this->level, node / fanout)[row + node % fanout] = side;
  }
};

/// Compiled for each Device, in float and double.
template <class Device, class Scalar>
void sort_by_medians(const Device& device, const Clouds<Scalar>& clouds,
                     const KeyedTree<Scalar>& order, const SortBuffers<Scalar>& buffers);

/// The native back end has an overload of its own.
template <class Device, class Scalar>
void fit_level(const Device& device, const FitBoxes<Scalar>& step) {
  device.for_each("plesio::fit_boxes", nodes_over(step.children), step);
}

/// Rearranges sorted points within the nodes above the leaves, where a back end has an overload for
/// that. The order then differs from run to run, so it is not for an index, whose callbacks show
/// it.
template <class Device, class Scalar>
void tighten_leaves(const Device& /*device*/, const CloudShape& /*shape*/,
                    Point<Scalar>* /*points*/) {}

template <class Device, class Scalar>
void sort_along_curve(const Device& device, const Clouds<Scalar>& clouds,
                      const KeyedTree<Scalar>& order, const SortBuffers<Scalar>& buffers,
                      const Clouds<Scalar>& finer = {}) {
  const Curve& curve = order.curve;
  const int32_t leaves = nodes_over(clouds.rows);
  fit_frame(device, clouds, order.frame, buffers.sample, buffers.spare);
  constexpr int at_once = Device::is_host ? 64 : 1;
  device.for_each_vectorized(
      "plesio::make_sort_words", divide_up(clouds.rows, at_once),
      MakeSortWords<Scalar, at_once>{clouds, curve, order.frame, buffers.words});
  const uint64_t* words =
      device.sort(buffers.words, buffers.other_words, clouds.rows, curve.row_bits,
                  curve.row_bits + curve.key_bits, buffers.spare);

  const RunBuffers<Scalar> runs{order.points, buffers.spare_points, buffers.runs, finer};
  device.clear(buffers.passes, sizeof(Passes));
  device.for_each("plesio::find_runs", leaves,
                  FindRuns<typename Device::Atomics>{words, curve, clouds.rows / fanout, runs.runs,
                                                     &buffers.passes->count, order.leaf_keys});
  device.for_each("plesio::gather_points", int64_t{leaves} * fanout,
                  GatherPoints<Scalar>{runs, clouds, words, (uint64_t{1} << curve.row_bits) - 1});
  refine_runs(device, clouds, runs, buffers.passes);
}

template <class Device, class Scalar>
void sort_points(const Device& device, const Clouds<Scalar>& clouds, const KeyedTree<Scalar>& order,
                 const SortBuffers<Scalar>& buffers) {
  if (clouds.rows == 0) return;
  if (clouds.dimensions > 3) return sort_by_medians(device, clouds, order, buffers);
  sort_along_curve(device, clouds, order, buffers);
}

/// Calls `fit(level, nodes, children)` from the leaves up. A search opens the root but never
/// measures it, so the root is left out.
template <class Fit>
void each_level(int32_t positions, const Fit& fit) {
  for (int level = 0; level == 0 || positions > fanout; ++level) {
    fit(level, nodes_over(positions), positions);
    positions = nodes_over(positions);
  }
}

template <class Device, class Scalar>
void fit_tree(const Device& device, int32_t rows, const KeyedTree<Scalar>& tree) {
  each_level(rows, [&](int level, int32_t nodes, int32_t children) {
    const FitBoxes<Scalar> step{tree, level, children};
    fit_level(device, step);
    device.for_each("plesio::fit_further_sides", int64_t{nodes} * tree.further,
                    FitFurtherSides<Scalar>{step});
  });
}

template <class Device, class Scalar>
void build_tree(const Device& device, const Clouds<Scalar>& clouds, const KeyedTree<Scalar>& tree,
                const SortBuffers<Scalar>& buffers, bool tightens = false) {
  sort_points(device, clouds, tree, buffers);
  if (tightens) tighten_leaves(device, clouds, tree.points);
  fit_tree(device, clouds.rows, tree);
}

}  // namespace plesio::detail
