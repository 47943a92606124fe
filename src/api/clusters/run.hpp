#pragma once

#include <chrono>

#include "api/clusters/checks.hpp"
#include "api/points/audit.hpp"
#include "api/points/inputs.hpp"
#include "api/points/stored_points.hpp"
#include "clusters/kernels.hpp"
#include "tree/build.hpp"
#include "tree/periodic/wrap.hpp"

namespace plesio::detail::clusters {

template <class Scalar>
struct CountPresent {
  PLESIO_INLINE void operator()(int64_t /*item*/) const {
    *count = partition_point(0, rows, [&](int32_t i) { return points[i].is_present(); });
  }

  const Point<Scalar>* points;
  int32_t rows;
  int32_t* count;
};

/// For a kNN search. With a radius, a share of far outliers is no error.
template <class Scalar>
Radius any_finite_distance() {
  return squared(bit_cast<Scalar>(bit_cast<Bits<Scalar>>(largest<Scalar>) - 1));
}

/// What every call starts with: its trees, in the first blocks of its scratch, and a way to search
/// them that reports progress.
template <class Device, class Scalar>
class Run {
 public:
  Run(const Device& device, const PointSet& points, const PointSet& queries,
      const ClusterOptions& options, bool tightens = false)
      : device(device),
        checked_(check_clouds(device.traits(), points, queries, options)),
        scratch_(device, options.workspace),
        progress_(options.progress),
        tightens_(tightens) {
    Audit audit(device, scratch_, Reporting::at_once, nullptr);
    space_.metric = metric_of<Scalar>(options.box, checked_.points.dimensions);
    const bool repeats = checked_.cell.is_periodic();
    Set sets[2] = {{checked_.points}, {checked_.queries}};
    scratch_.carve([&](Carver& carver) {
      audit.carve(carver);
      word_ = carver.take<int32_t>(1);
      index_.periodicity.window = carver.take<Window>(repeats ? 1 : 0);
      sets[0].carve(carver, points, space_.metric.wraps, repeats);
      sets[1].carve(carver, queries, space_.metric.wraps, repeats);
    });
    const size_t kept = scratch_.mark();
    const int32_t most_rows = larger(sets[0].shape.rows, sets[1].shape.rows);
    const auto [buffers, wrapped] = scratch_.carve([&](Carver& carver) {
      return std::pair{SortBuffers<Scalar>(carver, device, checked_.points, most_rows),
                       carver.take<Scalar>(repeats ? int64_t{3} * most_rows : 0)};
    });
    scratch_.rewind(kept);
    if (rows() == 0) return;

    for (Set& set : sets) {
      if (set.shape.rows == 0) continue;
      set.clouds = set.input.read(device);
      move_into_box(device, set.clouds, space_.metric);
    }
    audit.check_clouds(sets[0].clouds, nullptr, true, NoResults{}, 0);
    audit.conclude([] {});
    if (repeats) tile(sets, buffers.spare);
    space_.points = sort(sets[0], buffers, wrapped);
    space_.queries = queries.coordinates.given() ? sort(sets[1], buffers, wrapped) : space_.points;
    device.clear(word_, sizeof(int32_t));

    index_.clouds = sets[0].clouds;
    index_.has_tree = index_.is_audited = true;
    index_.tree = sets[0].tree;
    index_.periodicity.site_boxes = sets[0].site_boxes;
    index_.metric = space_.metric;
  }

  int32_t rows() const { return checked_.points.rows; }
  const Space<Scalar>& space() const { return space_; }
  const SortedPoints<Scalar>& points() const { return space_.points; }
  bool is_watched() const { return static_cast<bool>(progress_); }
  Scratch& scratch() { return scratch_; }

  /// The length of an array by position.
  int64_t positions() const { return int64_t{nodes_over(rows())} * fanout; }

  /// The same tree, for the searches of PointApi.
  SearchTarget<Scalar> target() const { return {.is_index = true, .index = &index_}; }

  /// Throws, before any work, if a search within `limit` would reach too many images.
  void require_few_images(Scalar limit, Images wanted) const {
    if (!space_.tiling.repeats || limit < 0) return;
    if (space_.tiling.images_near(limit, wanted).volume() > most_images) refuse();
  }

  void report(const char* stage, int64_t done, int64_t total) const {
    if (progress_) progress_({stage, done, total});
  }

  /// Searches from every leaf of the queries.
  void walk(const char* label, const Task<Scalar>& task) const {
    walk(label, task, {0, space_.queries.leaves()});
  }

  /// The same as a stage of its own, whose progress is in points.
  void walk(const char* label, const Task<Scalar>& task, const char* stage) const {
    const int64_t total = space_.queries.present;
    walk_in_slices(label, task, [&](int64_t done) { report(stage, done, total); });
    report(stage, total, total);
  }

  /// If progress is wanted, it calls `pause(points done)` some ten times a second.
  template <class Pause>
  void walk_in_slices(const char* label, const Task<Scalar>& task, const Pause& pause) const {
    if (!progress_) return walk(label, task);
    const int64_t leaves = space_.queries.leaves();
    in_slices(leaves, 1, leaves, [&](int64_t done, int64_t size) {
      pause(done * fanout);
      walk(label, task, {static_cast<int32_t>(done), static_cast<int32_t>(size)});
    });
  }

  /// Calls `work(done, size)` for `items`, of which a leaf has `per_leaf`, at most `room` at a
  /// time. If progress is wanted, the slices take some 50 ms each.
  template <class Work>
  void in_slices(int64_t items, int64_t per_leaf, int64_t room, const Work& work) const {
    using Clock = std::chrono::steady_clock;
    const int64_t filling = per_leaf * device.traits().processors * (Device::is_host ? 1 : 64);
    const int64_t fewest = progress_ ? smaller(filling, room) : room;
    // Later items may be dearer.
    const int64_t most = clamp<int64_t>(filling * (Device::is_host ? 512 : 16), fewest, room);
    for (int64_t done = 0, size = fewest; done < items;) {
      const auto start = Clock::now();
      size = smaller(size, items - done);
      work(done, size);
      if (progress_) device.wait();
      done += size;
      const bool was_quick = Clock::now() - start < std::chrono::milliseconds(50);
      size = clamp(was_quick ? 2 * size : size / 2, fewest, most);
    }
  }

  /// Throws if a walk has met too many images.
  void require_no_refusal() const {
    if (space_.tiling.repeats && device.read(word_) != 0) refuse();
  }

  const Device& device;

 private:
  /// The points or the queries.
  struct Set {
    void carve(Carver& carver, const PointSet& given, bool is_in_box, bool repeats) {
      if (shape.rows == 0) return;
      input = {carver, given, shape, is_in_box};
      tree = carve_tree<Scalar>(carver, shape);
      site_boxes = carver.take<SiteBox<Scalar>>(repeats ? tree.level_start(max_levels) : 0);
    }

    CloudShape shape;
    Input<Scalar> input = {};
    Clouds<Scalar> clouds = {};
    KeyedTree<Scalar> tree = {};
    SiteBox<Scalar>* site_boxes = nullptr;
  };

  [[noreturn]] void refuse() const {
    fail(device.traits().call, "a point would reach more than ", static_cast<int64_t>(most_images),
         " periodic images; its distances are too long for so small a cell. If rounding makes "
         "them so, wrap the points into the cell, or give them in double");
  }

  /// Both sets share one window, so that either both are wrapped or neither is.
  void tile(const Set (&sets)[2], void* spare) {
    Window* on_device = index_.periodicity.window;
    index_.periodicity = checked_.cell.periodicity<Scalar>();
    index_.periodicity.window = on_device;
    Window window = Window::empty();
    for (const Set& set : sets) {
      if (set.shape.rows == 0) continue;
      fill_window(device, set.clouds, index_.periodicity, spare);
      window = Window::join(window, device.read(on_device));
    }
    if (window.low[0] > window.high[0]) return;
    device.upload(on_device, &window, sizeof(Window));
    space_.tiling = {index_.periodicity, window};
    if (space_.tiling.is_too_far) {
      fail(device.traits().call, "points lie more than ",
           static_cast<int64_t>(Periodicity<Scalar>::farthest_cell),
           " cells from the origin; wrap them into the cell");
    }
  }

  SortedPoints<Scalar> sort(const Set& set, const SortBuffers<Scalar>& buffers, Scalar* wrapped) {
    if (set.shape.rows == 0) return {};
    if (space_.tiling.wraps) {
      Periodicity<Scalar> periodicity = index_.periodicity;
      periodicity.site_boxes = set.site_boxes;
      build_tree_in_cell(device, set.clouds, periodicity, set.tree, buffers, wrapped);
    } else {
      build_tree(device, set.clouds, set.tree, buffers, tightens_);
    }
    device.for_each("plesio::count_present", 1,
                    CountPresent<Scalar>{set.tree.points, set.shape.rows, word_});
    return {set.tree, set.clouds[0], device.read(word_), set.site_boxes};
  }

  void walk(const char* label, const Task<Scalar>& task, Span leaves) const {
    if (points().present != 0) launch(device, label, Walk<Scalar>{space_, task, leaves, word_});
  }

  CheckedClouds checked_;
  Scratch scratch_;
  const ProgressCallback& progress_;
  bool tightens_;  // See `tighten_leaves`.
  Space<Scalar> space_;
  StoredPoints<Scalar> index_;
  int32_t* word_ = nullptr;  // Brings back a count, and later a refusal.
};

}  // namespace plesio::detail::clusters
