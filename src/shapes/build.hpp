// Orders shapes, stores them in their tree, and fits it, on any Device.
#pragma once

#include "runtime/faults.hpp"
#include "shapes/kernels.hpp"
#include "tree/build.hpp"
#include "tree/periodic/wrap.hpp"

namespace plesio::detail::shapes {

/// All that an index has in a device's memory.
template <class Scalar>
struct ShapeMemory {
  ShapeMemory() = default;

  ShapeMemory(Carver& carver, const Device& device, Kind kind, int32_t dimensions, int32_t size,
              bool is_periodic)
      : tree{kind, dimensions, size, kind == Kind::spheres || is_periodic ? 4 : vectors_of(kind),
             series_sum_of(nodes_over(nodes_over(size)))},
        survey(carver.take<Box<Scalar>>(1)),
        spare(carver.take<std::byte>(device.spare_bytes(1))) {
    tree.vectors = carver.take<VectorRows<Scalar>>(int64_t{tree.leaves()} * tree.width);
    tree.indices = carver.take<int32_t>(int64_t{tree.leaves()} * fanout);
    tree.boxes = carver.take<SiblingBoxes<Scalar>>(families());
    tree.cylinders = carver.take<SiblingCylinders<Scalar>>(
        kind == Kind::triangles && dimensions == 3 ? families() : 0);
    cell.contents = carver.take<CellContents>(is_periodic ? 1 : 0);
    if (!can_enclose()) return;
    corners = carver.take<int32_t>(edges());
    rim.edges = carver.take<uint32_t>(smaller<int64_t>(edges(), Rim::most_listed));
  }

  int32_t families() const { return tree.family(max_levels, 0); }
  int64_t edges() const { return int64_t{tree.size} * corners_of(tree.kind); }

  /// Triangles in 3D, or segments in 2D.
  bool can_enclose() const {
    return corners_of(tree.kind) == tree.dimensions && tree.dimensions != 0;
  }

  ShapeTree<Scalar> tree;
  ShapeCell<Scalar> cell;
  Box<Scalar>* survey = nullptr;  // Of the latest shapes. See SurveyShapes.
  void* spare = nullptr;
  int32_t* corners = nullptr;  // The caller's, by position, for naming an open edge.
  Rim rim;
};

/// The box around all shapes, with the first one that is unsound as its least index.
template <class Scalar>
struct SurveyShapes : JoinsBoxes<Scalar> {
  PLESIO_INLINE Box<Scalar> operator()(int64_t item) const {
    const auto index = static_cast<int32_t>(item);
    const Shape<Scalar> shape = shapes[index];
    Box<Scalar> box = shape.bounds();
    const bool fits = is_within(by_axis([&](int c) { return larger(-box.low[c], box.high[c]); }),
                                farthest<Scalar>);
    if (shape.kind == Kind::spheres) {  // Its bounds are never as small as a point.
      const Vector3<Scalar> radii{shape.radius(), shape.radius(), shape.radius()};
      box = box_between(minus(shape.at[0], radii), plus(shape.at[0], radii));
    }
    box.least_index = fits && shape.is_sound(farthest<Scalar>) ? largest<int32_t> : index;
    return box;
  }

  ShapeReader<Scalar> shapes;
};

template <class Scalar>
struct WriteCenters {
  PLESIO_INLINE void operator()(int64_t item) const {
    const Vector3<Scalar> center = position_of(shapes[static_cast<int32_t>(item)].center());
    for (int c = 0; c < dimensions; ++c) centers[item * dimensions + c] = center[c];
  }

  ShapeReader<Scalar> shapes;
  int32_t dimensions;
  Scalar* centers;
};

/// Sorts shapes or queries by their centers. It takes all of its memory when it is made.
template <class Scalar>
class CenterOrder {
 public:
  CenterOrder() = default;

  /// With `are_points`, the shapes' first rows are their centers.
  CenterOrder(Carver& carver, const Device& device, int32_t count, int32_t dimensions,
              bool are_points, bool by_medians = false)
      : shape_{.rows = count, .cloud_rows = count, .dimensions = dimensions, .likely_size = count},
        order_(carve_order<Scalar>(carver, shape_)),
        buffers_(carver, device, shape_, count, by_medians),
        centers_(carver.take<Scalar>(are_points ? 0 : int64_t{count} * dimensions)),
        by_medians_(by_medians) {}

  /// In a cell, `wrapped` has room for 3 coordinates of each.
  template <class Device>
  const Point<Scalar>* sort(const Device& device, const ShapeReader<Scalar>& shapes,
                            const ShapeCell<Scalar>& cell, Scalar* wrapped) const {
    if (shape_.rows == 0) return nullptr;
    Clouds<Scalar> centers{shape_, shapes.first.data, 0, shapes.first.row_stride,
                           shapes.first.coordinate_stride};
    if (centers_ != nullptr) {
      device.for_each("plesio::write_centers", shape_.rows,
                      WriteCenters<Scalar>{shapes, shape_.dimensions, centers_});
      centers = {shape_, centers_, 0, shape_.dimensions, 1};
    }
    if (!cell.is_open()) {
      fill_window<Device, Scalar>(device, centers, cell, buffers_.spare);
      centers = wrap_points<Device, Scalar>(device, centers, cell, wrapped);
    }
    by_medians_ ? sort_by_medians(device, centers, order_, buffers_)
                : sort_along_curve(device, centers, order_, buffers_);
    return order_.points;
  }

 private:
  CloudShape shape_;
  KeyedTree<Scalar> order_;
  SortBuffers<Scalar> buffers_;
  Scalar* centers_ = nullptr;
  bool by_medians_ = false;
};

/// The nodes that do not exist get boxes out of any reach. Those are finite, to give no NaN.
template <class Scalar>
struct ClearNodes {
  PLESIO_INLINE void operator()(int64_t node) const {
    constexpr Scalar far = largest<Scalar>;
    tree.boxes[node / fanout].set(node % fanout,
                                  {{far, far, far}, {-far, -far, -far}, largest<int32_t>});
    if (tree.is_mesh()) tree.cylinders[node / fanout].set(node % fanout, {});
  }

  ShapeTree<Scalar> tree;
};

template <class Scalar>
struct NumberPositions {
  PLESIO_INLINE void operator()(int64_t position) const {
    tree.indices[position] = sorted[smaller<int64_t>(position, tree.size - 1)].index;
  }

  ShapeTree<Scalar> tree;
  const Point<Scalar>* sorted;
};

/// If any shape is unsound, it reports that and leaves the earlier ones.
template <class Scalar, class Atomics>
struct StoreShapes {
  PLESIO_INLINE void operator()(int64_t position) const {
    if (const int32_t unsound = survey->least_index; unsound != largest<int32_t>) {
      if (position == 0) report(bad_shapes, unsound);
      return;
    }
    const int32_t index = tree.indices[position];
    const Shape<Scalar> shape = shapes[index];
    VectorRows<Scalar>* vectors = tree.vectors_in(static_cast<int32_t>(position / fanout));
    PLESIO_UNROLL
    for (int i = 0; i < 4; ++i) {
      // Adding zero turns -0 into +0.
      if (i < vectors_of(shape.kind))
        vectors[i].set(position % fanout, plus(shape.at[i], Vector3<Scalar>{}));
    }
    if (corners == nullptr || position >= tree.size) return;
    for (int i = 0; i < shape.corners(); ++i)
      corners[position * shape.corners() + i] = static_cast<int32_t>(shapes.corners.get(index, i));
  }

  ShapeTree<Scalar> tree;
  ShapeReader<Scalar> shapes;
  int32_t* corners;
  const Box<Scalar>* survey;
  Reporter<Atomics> report;
};

template <class Scalar>
struct BoundCenters {
  using Value = Window;

  PLESIO_INLINE static Value identity() { return Window::empty(); }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) { return Window::join(a, b); }
  PLESIO_INLINE Value operator()(int64_t position) const {
    return cell.window_of(tree.shape(static_cast<int32_t>(position)).center());
  }

  ShapeTree<Scalar> tree;
  ShapeCell<Scalar> cell;
};

template <class Scalar>
struct BoundExtents {
  using Value = Extents;

  PLESIO_INLINE static Value identity() { return {}; }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) { return Extents::join(a, b); }
  PLESIO_INLINE Value operator()(int64_t position) const {
    return cell.extents_of(tree.shape(static_cast<int32_t>(position)));
  }

  ShapeTree<Scalar> tree;
  ShapeCell<Scalar> cell;
};

template <class Scalar>
struct StoreBounds {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto position = static_cast<int32_t>(item);
    const Shape<Scalar> shape = tree.shape(position);
    const Box<Scalar> box =
        cell.is_open() ? shape.bounds() : cell.moved_back(shape.bounds(), cell.home_of(shape), 0);
    VectorRows<Scalar>* vectors = tree.vectors_in(position / fanout);
    vectors[2].set(position % fanout, {box.low[0], box.low[1], box.low[2]});
    vectors[3].set(position % fanout, {box.high[0], box.high[1], box.high[2]});
  }

  ShapeTree<Scalar> tree;
  ShapeCell<Scalar> cell;
};

/// On a GPU, lanes fit the leaf that they have just stored, while it is in their cache.
template <class Scalar, class Atomics>
struct StoreAndFitLeaves : FitNodes<Scalar> {
  template <LaneModel Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, typename FitNodes<Scalar>::Storage& storage,
                                std::byte* memory, int64_t leaf) const {
    if (leaf >= this->items()) return;
    lanes.each([&](int lane) { store(leaf * fanout + lane); });
    lanes.sync();
    FitNodes<Scalar>::operator()(lanes, storage, memory, leaf);
  }

  StoreShapes<Scalar, Atomics> store;
};

/// Puts surveyed shapes into the places that the tree has for their indices.
template <class Device, class Scalar>
void fit_tree(const Device& device, const ShapeMemory<Scalar>& memory,
              const ShapeReader<Scalar>& shapes,
              const Reporter<typename Device::Atomics>& report = {}) {
  const ShapeTree<Scalar>& tree = memory.tree;
  if (tree.size == 0) return;
  const int64_t places = int64_t{tree.leaves()} * fanout;
  const auto fit_from = [&](int lowest) {
    for (int level = lowest; level <= tree.top_level(); ++level)
      run<Scalar>(device, "plesio::fit_nodes", FitNodes<Scalar>{tree, level});
  };
  using Atomics = typename Device::Atomics;
  const StoreShapes<Scalar, Atomics> store{tree, shapes, memory.corners, memory.survey, report};
  if constexpr (!Device::is_host) {
    if (!tree.keeps_bounds()) {
      launch_lanes(device, "plesio::store_and_fit_leaves",
                   StoreAndFitLeaves<Scalar, Atomics>{{tree, 0}, store}, Workers{tree.leaves()});
      return fit_from(1);
    }
  }
  device.for_each("plesio::store_shapes", places, store);
  if (const ShapeCell<Scalar>& cell = memory.cell; !cell.is_open()) {
    device.reduce("plesio::bound_centers", tree.size, BoundCenters<Scalar>{tree, cell}, cell.window,
                  memory.spare);
    device.reduce("plesio::bound_extents", tree.size, BoundExtents<Scalar>{tree, cell},
                  &cell.contents->widest, memory.spare);
  }
  if (tree.keeps_bounds())
    device.for_each("plesio::store_bounds", places, StoreBounds<Scalar>{tree, memory.cell});
  fit_from(0);
}

}  // namespace plesio::detail::shapes
