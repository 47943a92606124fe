// One query's search through the images of the tree, by the lanes of a warp or team.
#pragma once

#include "core/stop_flag.hpp"
#include "points/periodic/image_collector.hpp"

namespace plesio::detail {

template <class Lanes, class Scalar>
class ImageSearch {
 public:
  using Found = ImageEntry<Scalar>;

  PLESIO_INLINE ImageSearch(const Lanes& lanes, const ImageJob<Scalar>& job,
                            const Query<Scalar>& query, Found* entries)
      : lanes_(lanes),
        job_(job),
        query_(query),
        storage_(*reinterpret_cast<ImageWalkStorage<Scalar>*>(lanes.scratch())),
        collector_(lanes, job, query, entries) {}

  /// Returns false, and leaves the query no neighbors, if it would need too many images.
  PLESIO_INLINE bool run(const SecondLook& look) {
    const bool is_near = look.sides != SecondLook::any_images;
    wraps_ = !is_near && job_.periodicity.wraps();
    resumes_ = !wraps_ && !job_.search.makes_lists();
    if (resumes_) collector_.resume();
    if (is_near) visit_images(look.range());
    const bool is_within_limits = (is_near || visit_shells()) && collector_.size() <= max_rows;
    if (!is_within_limits) collector_.discard();
    collector_.finish();
    return is_within_limits;
  }

 private:
  PLESIO_INLINE Reach<Scalar> reach() const { return {query_.limit, collector_.worst().entry}; }

  /// Takes ever larger cubes of images around the nearest, until one covers the query's reach.
  PLESIO_INLINE bool visit_shells() {
    // Absent points end their cloud, so only an empty one starts with one.
    if (!job_.tree.points[query_.first].is_present()) return true;
    const ImageFinder<Scalar> finder(job_.periodicity, query_.point);
    if (finder.is_too_far()) return false;
    slack_ = static_cast<Scalar>(smaller<double>(1.01 * finder.slack(), largest<Scalar>));

    const double allowed = most_images + 8.0 * job_.k;
    const int32_t center[3] = {finder.nearest(0), finder.nearest(1), finder.nearest(2)};
    double visited = 0;
    ImageRange range = finder.within(job_.search.bound(reach()));
    for (int32_t shell = 0; range.volume() != 0; ++shell) {
      // Until a query has its k nearest, its reach says nothing about the work ahead.
      const bool knows_reach = job_.search.by_index || collector_.worst().entry.is_real();
      if (shell > 1 && knows_reach && range.volume() > allowed) return false;

      for (int face = 0; face < (shell == 0 ? 1 : 6); ++face) {
        const ImageRange images = face_of(center, shell, face, range);
        visited += images.volume();
        if (visited > allowed || collector_.size() > max_rows) return false;
        if (images.volume() != 0) visit_images(images);
      }
      if (collector_.worst().entry.is_real()) collector_.keep_best();
      range = finder.within(job_.search.bound(reach()));
      if (covers(center, shell, range)) break;
    }
    return true;
  }

  /// One of the six faces of a cube, less what earlier faces have, cut to `range`.
  PLESIO_INLINE static ImageRange face_of(const int32_t (&center)[3], int32_t shell, int face,
                                          ImageRange range) {
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t side = face % 2 == 0 ? -shell : shell;
      const int32_t half = axis < face / 2 ? shell - 1 : shell;
      range.low[axis] = larger(range.low[axis], center[axis] + (axis == face / 2 ? side : -half));
      range.high[axis] = smaller(range.high[axis], center[axis] + (axis == face / 2 ? side : half));
    }
    return range;
  }

  PLESIO_INLINE static bool covers(const int32_t (&center)[3], int32_t shell,
                                   const ImageRange& range) {
    bool is_covered = true;
    for (int axis = 0; axis < 3; ++axis) {
      is_covered &=
          center[axis] - shell <= range.low[axis] && range.high[axis] <= center[axis] + shell;
    }
    return is_covered;
  }

  PLESIO_INLINE void visit_images(const ImageRange& images) {
    for (image_.x = images.low[0]; image_.x <= images.high[0]; ++image_.x) {
      for (image_.y = images.low[1]; image_.y <= images.high[1]; ++image_.y) {
        for (image_.z = images.low[2]; image_.z <= images.high[2]; ++image_.z) {
          if (resumes_ && is_zero(image_)) continue;
          from_ = {position_of(query_.point), job_.periodicity.lattice.translation(image_)};
          walk_tree();
        }
      }
    }
  }

  /// From the root down, nearest first.
  PLESIO_INLINE void walk_tree() {
    const int top = level_apart(query_.first, query_.last);
    int level = top;
    int32_t parent = node_at(query_.first, top) / fanout;
    open(level, parent);
    while (level <= top) {
      const uint32_t least = lanes_.min(fanout, [&](int child) {
        const bool is_near =
            may_hold(storage_.gap[level][child], storage_.least_index[level][child]);
        return is_near ? storage_.order_key[level][child] : ~0U;
      });
      if (least == ~0U) {
        ++level;
        parent /= fanout;
        continue;
      }
      const int child = static_cast<int>(least % fanout);
      lanes_.each_in(1U << child, [&](int) { storage_.order_key[level][child] = ~0U; });
      if (level == 0) {
        visit_leaf(parent * fanout + child);
      } else {
        parent = parent * fanout + child;
        open(--level, parent);
      }
    }
  }

  /// An equal entry is enough, since its shift may come first.
  PLESIO_INLINE bool may_hold(Scalar gap, int32_t index) const {
    return (gap <= query_.limit) & !(collector_.worst().entry < job_.search.entry(gap, index));
  }

  PLESIO_INLINE void open(int level, int32_t parent) const {
    lanes_.each(fanout, [&](int child) {
      const int32_t node = parent * fanout + child;
      const bool is_own = overlaps(level, node, query_.first, query_.last);
      const Box<Scalar> box =
          is_own ? Box<Scalar>(job_.tree.box(level, node)) : Box<Scalar>::empty();
      const Scalar gap = squared_distance(box, from_);
      // Of the boxes that hold the query, the one that has it nearest to its middle goes first.
      const Scalar order = gap + squared_norm(position_of(from_.towards(box).center())) / 1024;
      storage_.gap[level][child] = at_least(gap);
      storage_.least_index[level][child] = box.least_index;
      storage_.order_key[level][child] =
          is_own ? job_.search.order_key(smaller(largest<Scalar>, order), box.least_index, child)
                 : ~0U;
    });
  }

  PLESIO_INLINE void visit_leaf(int32_t leaf) {
    const Point<Scalar>* points = job_.tree.points + leaf * fanout;
    const uint32_t slots =
        lanes_.vote(fanout, [&](int slot) { return measure(points[slot]) < collector_.worst(); });
    collector_.add(slots & positions_within(leaf * fanout, query_.first, query_.last),
                   [&](int slot) { return measure(points[slot]); });
  }

  /// The entry for one of the tree's points in the current image; none if it is out of reach.
  PLESIO_INLINE Found measure(Point<Scalar> p) const {
    Scalar distance = squared_distance(p, from_);
    if (!p.is_present() || !may_hold(at_least(distance), p.index)) return Found::none();
    Shift shift = image_;
    if (wraps_) {
      // A leaf may end with another cloud's points, whose indices mean nothing in this one.
      if (p.index > query_.last - query_.first) return Found::none();
      const Shift cell = job_.periodicity.cell_of(job_.search.points[query_.cloud].load(p.index));
      shift = Shift{image_.x - cell.x, image_.y - cell.y, image_.z - cell.z};
      distance = job_.distance(query_, p.index, shift);
    }
    const bool is_self = job_.search.excludes(query_.point.index, p.index) && is_zero(shift);
    if (is_self || !(distance <= query_.limit)) return Found::none();
    return {job_.search.entry(distance, p.index), shift};
  }

  /// A lower bound on the contract's squared distance, from the one to the tree's copy of a point.
  PLESIO_INLINE Scalar at_least(Scalar distance) const {
    if (!wraps_) return larger(Scalar{0}, distance);
    constexpr Scalar share = 1 - 2 * ImageFinder<Scalar>::relative_slack;
    return square(larger(Scalar{0}, std::sqrt(distance) * share - slack_));
  }

  const Lanes& lanes_;
  const ImageJob<Scalar>& job_;
  const Query<Scalar>& query_;
  ImageWalkStorage<Scalar>& storage_;

  ImageCollector<Lanes, Scalar> collector_;
  Scalar slack_ = 0;
  bool wraps_ = false;
  bool resumes_ = false;
  Shift image_;
  ImagePoint<Scalar> from_;
};

template <class Scalar, class Atomics>
struct SearchImages {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t worker, int64_t workers) const {
    std::byte* list = job.spills() ? job.spill.memory + worker * job.list_bytes()
                                   : lanes.scratch() + sizeof(ImageWalkStorage<Scalar>);
    for (int64_t item = worker; item < job.counts->queries; item += workers) {
      if (stop.is_set()) return;
      const SecondLook look = job.looks[item];
      const Query<Scalar> query = job.search.query(look.row);
      ImageSearch<Lanes, Scalar> search(lanes, job, query,
                                        reinterpret_cast<ImageEntry<Scalar>*>(list));
      if (search.run(look)) continue;
      lanes.each(1, [&](int) {
        Atomics::bit_or(&job.counts->refused, 1);
        job.marks.template add<Atomics>(too_many_images);
        if (!job.search.makes_lists()) job.search.rows.spoil(look.row, static_cast<int32_t>(job.k));
      });
    }
  }

  ImageJob<Scalar> job;
  StopFlag stop;
};

template <class Device, class Scalar>
void search_any_images(const Device& device, const ImageJob<Scalar>& job) {
  const int64_t resident = device.traits().processors * (Device::is_host       ? 1
                                                         : job.sets_near_apart ? 32
                                                                               : 128);
  const int64_t workers =
      job.spills() ? job.spill.workers : smaller<int64_t>(job.search.queries.rows, resident);
  StopFlag stop;
  if constexpr (Device::is_host) stop = device.stop_flag();
  launch_lanes(device, "plesio::search_images", workers,
               sizeof(ImageWalkStorage<Scalar>) + (job.spills() ? 0 : job.list_bytes()),
               SearchImages<Scalar, typename Device::Atomics>{job, stop});
}

}  // namespace plesio::detail
