// A segment is some consecutive particles of one pencil, each held by a lane. They share most of
// their candidates, so a warp searches for them together.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "grid/rows.hpp"

namespace plesio::detail::pairs {

/// Consecutive sites, and the center of a segment as their image of the grid sees it.
struct NearbyRun {
  Vector3<float> center;
  Image image = 0;
  int32_t begin = 0;
  int32_t size = 0;
};

/// All lanes call every member together.
class PencilSegment {
 public:
  __device__ __forceinline__ PencilSegment(const Site<float>& own, bool is_member)
      : x_(own.x, is_member), y_(own.y, is_member), z_(own.z, is_member) {}

  __device__ __forceinline__ Vector3<float> center() const {
    return {x_.middle(), y_.middle(), z_.middle()};
  }

  /// No member is farther from the center along an axis.
  __device__ __forceinline__ Vector3<float> half_sides() const {
    return {x_.half_length(), y_.half_length(), z_.half_length()};
  }

  /// Gives each lane one of the runs within reach, or an empty one, in the order of a Walk.
  /// Returns false if they are too many.
  __device__ __forceinline__ bool find_runs(const SortedParticles<float>& sorted,
                                            NearbyRun& run) const {
    const float radius = sorted.cutoff + sorted.first_grid.bin_margin;
    constexpr int slabs = 4;
    constexpr int x_images = warp_size / slabs / slabs;
    const Grid<float>& grid = sorted.first_grid;
    const Slab layer(grid.z, z_, radius, lane_id() / x_images / slabs);
    const Interval y = y_.less(steps(layer.image, grid.zy));
    const Slab row(grid.y, y, radius, lane_id() / x_images % slabs);
    const Interval x = x_.less(steps(layer.image, grid.zx)).less(steps(row.image, grid.yx));
    const int first_image = grid.x.image_of(x.low - radius);
    const int later_images = grid.x.image_of(x.high + radius) - first_image;
    if (any_lane(layer.count > slabs || row.count > slabs || later_images >= x_images))
      return false;

    const int image = first_image + lane_id() % x_images;
    const auto seen = [](float from, float step, int count) { return from - steps(count, step); };
    const float x_center = seen(seen(x_.middle(), grid.zx, layer.image), grid.yx, row.image);
    run = {.center = {seen(x_center, grid.x.period, image),
                      seen(seen(y_.middle(), grid.zy, layer.image), grid.y.period, row.image),
                      seen(z_.middle(), grid.z.period, layer.image)},
           .image = home_image + layer.image * grid.z.image_step + row.image * grid.y.image_step +
                    image * grid.x.image_step};
    if (layer.exists && row.exists && lane_id() % x_images <= later_images) {
      const Interval local = x.less(steps(image, grid.x.period));
      const uint64_t key = grid.pencil_key(row.bin, layer.bin);
      run.begin = sorted.directory.first_at(grid, key + grid.x.bin_of(local.low - radius));
      run.size =
          sorted.directory.first_at(grid, key + grid.x.bin_of(local.high + radius) + 1) - run.begin;
    }
    return true;
  }

 private:
  struct Interval {
    __device__ __forceinline__ Interval(float own, bool is_member)
        : low(warp_min(is_member ? own : infinity<float>)),
          high(warp_max(is_member ? own : -infinity<float>)) {}

    __device__ __forceinline__ Interval less(float shift) const {
      Interval moved = *this;
      moved.low -= shift;
      moved.high -= shift;
      return moved;
    }

    __device__ __forceinline__ float middle() const { return product(low + high, 0.5F); }
    __device__ __forceinline__ float half_length() const {
      return fmax(high - middle(), middle() - low);
    }

    float low;
    float high;
  };

  /// One of the `count` bins within `radius` of an interval, numbered on through the images.
  struct Slab {
    __device__ __forceinline__ Slab(const Axis<float>& axis, const Interval& interval, float radius,
                                    int number)
        : image(axis.image_of(interval.low - radius)),
          bin(axis.bin_of(interval.low - steps(image, axis.period) - radius)) {
      const int last_image = axis.image_of(interval.high + radius);
      const int last_bin = axis.bin_of(interval.high - steps(last_image, axis.period) + radius);
      count = (last_image - image) * axis.bins + last_bin - bin + 1;
      exists = number < count;
      for (bin += exists ? number : 0; bin >= axis.bins; bin -= axis.bins) ++image;
    }

    int image;
    int bin;
    int count;
    bool exists;
  };

  Interval x_, y_, z_;
};

}  // namespace plesio::detail::pairs
