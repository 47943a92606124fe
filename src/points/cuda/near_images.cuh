// The second look of most periodic queries: a short row, and only images that touch the points'
// own. A warp holds the row in registers and inserts the few points that beat it one by one.
#pragma once

#include "points/cuda/tree_walk.cuh"
#include "points/periodic/image_job.hpp"

namespace plesio::detail {

/// A shift of at most one cell along each axis, as a number that orders as shifts do.
struct NearShift {
  static constexpr int zero = 0b010101;

  __device__ __forceinline__ static int code(const Shift& shift) {
    return zero + 16 * shift.x + 4 * shift.y + shift.z;
  }

  __device__ __forceinline__ static Shift of(int code) {
    return {(code >> 4) - 1, (code >> 2 & 3) - 1, (code & 3) - 1};
  }
};

/// One query's row: lane j holds the columns j and 32 + j. All lanes call every member together.
template <class Scalar>
class WarpRow {
 public:
  static_assert(2 * warp_size == ImageJob<Scalar>::most_near_columns);

  struct Place {
    Scalar distance;
    int32_t index;
    int shift;
  };

  /// Reads what the open search wrote.
  __device__ WarpRow(const ImageJob<Scalar>& job, const Query<Scalar>& query)
      : job_(job), query_(query), front_(read(lane_id())), back_(read(warp_size + lane_id())) {}

  /// It takes in an entry equal to the worst, since that one's shift may come first.
  __device__ __forceinline__ Reach<Scalar> reach() const {
    const Place worst = shared_by(static_cast<int>(job_.k) - 1, select(is_long(), back_, front_));
    return {query_.limit, job_.search.entry(worst.distance, worst.index + is_real(worst))};
  }

  /// Inserts the place of each lane that `counts`.
  __device__ __forceinline__ void insert(bool counts, const Place& own) {
    for (uint32_t lanes = ballot(counts); lanes != 0; lanes &= lanes - 1) {
      const Place place = shared_by(lowest_bit(lanes), own);
      const Place previous = shared_by(lane_id() - 1, front_);
      if (is_long()) {
        step(back_, select(lane_id() == 0, previous, shared_by(lane_id() - 1, back_)), true, place);
      }
      step(front_, previous, lane_id() != 0, place);
      has_changed_ = true;
    }
  }

  __device__ __forceinline__ void write() const {
    if (!has_changed_) return;
    write(lane_id(), front_);
    write(warp_size + lane_id(), back_);
    const uint32_t count = __popc(ballot(is_real(front_))) + __popc(ballot(is_real(back_)));
    if (lane_id() == 0) job_.search.rows.set_count(query_.row, smaller(count, job_.k));
  }

 private:
  __device__ __forceinline__ bool is_long() const { return job_.k > warp_size; }

  __device__ __forceinline__ static bool is_real(const Place& place) {
    return place.index != largest<int32_t>;
  }

  __device__ __forceinline__ static Place select(bool first, const Place& a, const Place& b) {
    return {first ? a.distance : b.distance, first ? a.index : b.index, first ? a.shift : b.shift};
  }

  /// Lane numbers wrap around.
  __device__ __forceinline__ static Place shared_by(int lane, const Place& place) {
    return {from_lane(place.distance, lane), from_lane(place.index, lane),
            from_lane(place.shift, lane)};
  }

  __device__ __forceinline__ bool precedes(const Place& a, const Place& b) const {
    const Entry<Scalar> first = job_.search.entry(a.distance, a.index);
    const Entry<Scalar> second = job_.search.entry(b.distance, b.index);
    return (first < second) | (!(second < first) & (a.shift < b.shift));
  }

  /// One column's part in an insertion.
  __device__ __forceinline__ void step(Place& own, const Place& previous, bool has_previous,
                                       const Place& place) const {
    const bool moves_on = has_previous & precedes(place, previous);
    own = select(moves_on, previous, select(precedes(place, own), place, own));
  }

  __device__ __forceinline__ Place read(uint32_t column) const {
    const Rows<Scalar>& rows = job_.search.rows;
    Place place{infinity<Scalar>, largest<int32_t>, NearShift::zero};
    if (column >= job_.k) return place;
    const auto index = static_cast<int32_t>(rows.indices.get(query_.row, column));
    if (index >= 0) place.index = index;
    if (rows.distances.given()) {
      place.distance = rows.distances.get(query_.row, column);
    } else if (index >= 0) {
      place.distance = job_.distance(query_, index, {});
    }
    return place;
  }

  __device__ __forceinline__ void write(uint32_t column, const Place& place) const {
    if (column >= job_.k) return;
    job_.search.rows.set(query_.row, column, {place.index, place.distance},
                         NearShift::of(place.shift));
  }

  const ImageJob<Scalar>& job_;
  const Query<Scalar>& query_;
  Place front_;
  Place back_;
  bool has_changed_ = false;
};

template <class Scalar>
__device__ __forceinline__ void search_image(const ImageJob<Scalar>& job,
                                             const Query<Scalar>& query, const Shift& shift,
                                             WarpRow<Scalar>& row) {
  const ImagePoint<Scalar> from{position_of(query.point),
                                job.periodicity.lattice.translation(shift)};
  TreeWalk<Scalar, ImagePoint<Scalar>> walk(job.search, job.tree, from, query.first, query.last);
  while (true) {
    const Reach<Scalar> reach = row.reach();
    const int32_t leaf = walk.next_leaf(reach);
    if (leaf == walk.no_leaf) return;
    const int32_t at = leaf * fanout + lane_id();
    const Point<Scalar> p = job.tree.points[at];
    const Scalar distance = squared_distance(p, from);
    const bool is_own = (at >= query.first) & (at <= query.last);
    row.insert(is_own & job.search.reaches(reach, distance, p.index),
               {distance, p.index, NearShift::code(shift)});
  }
}

inline constexpr int near_image_warps = 4;

template <class Scalar>
__global__ void __launch_bounds__(near_image_warps* warp_size,
                                  blocks_that_fit(sizeof(Scalar) == 4 ? 12 : 4, near_image_warps))
    search_near_images(const __grid_constant__ ImageJob<Scalar> job) {
  const int32_t looks = job.counts->near_queries;
  const int64_t warps = int64_t{gridDim.x} * near_image_warps;
  for (int64_t item = blockIdx.x * near_image_warps + uniform(warp_id()); item < looks;
       item += warps) {
    const SecondLook look = job.near_look(item);
    const Query<Scalar> query = job.search.query(look.row);
    const ImageRange range = look.range();
    WarpRow<Scalar> row(job, query);
    for (int32_t x = range.low[0]; x <= range.high[0]; ++x) {
      for (int32_t y = range.low[1]; y <= range.high[1]; ++y) {
        for (int32_t z = range.low[2]; z <= range.high[2]; ++z) {
          if (!is_zero({x, y, z})) search_image(job, query, {x, y, z}, row);
        }
      }
    }
    row.write();
    __syncwarp();
  }
}

}  // namespace plesio::detail
