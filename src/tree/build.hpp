// Sorts points along the curve and fits the tree over them, on any Device.
#pragma once

#include "runtime/scratch.hpp"
#include "tree/frame.hpp"
#include "tree/keyed_tree.hpp"
#include "tree/refine_runs.hpp"

namespace plesio::detail {

/// The temporaries of `sort_points`, for up to `rows` rows.
template <class Scalar>
struct SortBuffers {
  SortBuffers() = default;
  SortBuffers(Carver& carver, const Device& device, int32_t rows)
      : words(carver.take<uint64_t>(rows)),
        other_words(carver.take<uint64_t>(rows)),
        spare_points(carver.take<Point<Scalar>>(rows)),
        runs(carver.take<Run>(nodes_over(rows))),
        sample(carver.take<Box<Scalar>>(rows == 0 ? 0 : 1)),
        passes(carver.take<Passes>(rows == 0 ? 0 : 1)),
        spare(carver.take<std::byte>(rows == 0 ? 0 : device.spare_bytes(rows))) {}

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
  return order;
}

template <class Scalar>
KeyedTree<Scalar> carve_tree(Carver& carver, const CloudShape& shape) {
  const int32_t leaves = nodes_over(shape.rows);
  KeyedTree<Scalar> tree = carve_order<Scalar>(carver, shape);
  tree.series_sum = leaves + leaves / (fanout - 1) + 1;
  tree.boxes = carver.take<Box<Scalar>>(tree.level_start(max_levels) + fanout);
  tree.leaf_keys = carver.take<uint64_t>(leaves);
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
#if !defined(PLESIO_DEVICE_PASS)
    // A CPU would keep only a few of these scattered loads in flight.
    constexpr int ahead = 32;
    if (clouds.count == 1 && position + ahead < clouds.rows) {
      __builtin_prefetch(clouds[0][static_cast<int64_t>(words[position + ahead] & row_mask)].data);
    }
#endif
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

/// The native back end has an overload of its own.
template <class Device, class Scalar>
void fit_level(const Device& device, const FitBoxes<Scalar>& step) {
  device.for_each("plesio::fit_boxes", nodes_over(step.children), step);
}

template <class Device, class Scalar>
void sort_points(const Device& device, const Clouds<Scalar>& clouds, const KeyedTree<Scalar>& order,
                 const SortBuffers<Scalar>& buffers) {
  if (clouds.rows == 0) return;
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

  const RunBuffers<Scalar> runs{order.points, buffers.spare_points, buffers.runs};
  device.clear(buffers.passes, sizeof(Passes));
  device.for_each("plesio::find_runs", leaves,
                  FindRuns<typename Device::Atomics>{words, curve, clouds.rows / fanout, runs.runs,
                                                     &buffers.passes->count, order.leaf_keys});
  device.for_each("plesio::gather_points", int64_t{leaves} * fanout,
                  GatherPoints<Scalar>{runs, clouds, words, (uint64_t{1} << curve.row_bits) - 1});
  refine_runs(device, clouds, runs, buffers.passes);
}

template <class Device, class Scalar>
void build_tree(const Device& device, const Clouds<Scalar>& clouds, const KeyedTree<Scalar>& tree,
                const SortBuffers<Scalar>& buffers) {
  sort_points(device, clouds, tree, buffers);
  // A search opens the root but never measures it, so the root needs no box.
  int level = 0;
  for (int32_t children = clouds.rows; level == 0 || children > fanout; ++level) {
    fit_level(device, FitBoxes<Scalar>{tree, level, children});
    children = nodes_over(children);
  }
}

}  // namespace plesio::detail
