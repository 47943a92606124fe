// Native farthest point sampling, with several picks for each time that the threads meet.
//
// In a round, 32 parts of a cloud each put forward their farthest point, and a bound on all their
// others. Every warp then samples among those 32 alone, one in each lane. Clearances only shrink,
// so an candidate that still exceeds every bound is the farthest point of the whole cloud.
#pragma once

#include "tree/cuda/sampling_group.cuh"

namespace plesio::detail {

/// One thread's points: every `stride`-th from `first` on. `Held` of them are in registers, and any
/// others in the job's columns. With none held, they may have any number of coordinates.
template <class Scalar, int Held>
class Share {
 public:
  __device__ Share(const PointColumns<Scalar>& columns, const Cloud<Scalar>& cloud, int32_t first,
                   int32_t stride)
      : columns_(columns), cloud_(cloud), first_(first), stride_(stride) {
#pragma unroll
    for (int j = 0; j < Held; ++j) {
      points_[j] = cloud.point(first + j * stride);
      clearances_[j] = points_[j].is_present() ? infinity<Scalar> : no_clearance<Scalar>;
    }
  }

  /// The candidate before the first pick. Only this one counts the finite points.
  __device__ __forceinline__ FarthestCandidate<Scalar> survey() const {
    FarthestCandidate<Scalar> farthest = farthest_held();
#pragma unroll
    for (int j = 0; j < Held; ++j) farthest.finite += clearances_[j] >= 0;
    for (int64_t i = first_ + Held * stride_; i < cloud_.size; i += stride_) {
      const Scalar clearance = columns_.clearances[cloud_.begin + i];
      farthest.append(clearance, static_cast<int32_t>(i));
      farthest.finite += clearance >= 0;
    }
    return farthest;
  }

  __device__ __forceinline__ void lower_held(const Point<Scalar>& pick) {
#pragma unroll
    for (int j = 0; j < Held; ++j)
      clearances_[j] = fmin(clearances_[j], squared_distance(points_[j], pick));
  }

  /// Lowers the clearances in memory, in one pass, for the `candidate` of each lane in `picked`.
  __device__ __forceinline__ FarthestCandidate<Scalar> farthest_after(
      uint32_t picked, const Point<Scalar>& candidate) const {
    FarthestCandidate<Scalar> farthest = farthest_held();
#pragma unroll 1
    for (int64_t i = first_ + Held * stride_; any_lane(i < cloud_.size); i += stride_) {
      const int64_t row = cloud_.begin + smaller<int64_t>(i, cloud_.size - 1);
      Scalar clearance = i < cloud_.size ? columns_.clearances[row] : no_clearance<Scalar>;
      if constexpr (Held == 0) {
        const int32_t pick = from_lane(candidate.index, lowest_bit(picked));
        clearance = fmin(clearance, columns_.distance(row, cloud_[pick], cloud_.dimensions));
      } else {
        const Point<Scalar> p = columns_.point(row);
        for (uint32_t lanes = picked; lanes != 0; lanes &= lanes - 1) {
          clearance =
              fmin(clearance, squared_distance(p, point_of_lane(candidate, lowest_bit(lanes))));
        }
      }
      if (i < cloud_.size) columns_.clearances[row] = clearance;
      farthest.append(clearance, static_cast<int32_t>(i));
    }
    return farthest;
  }

  __device__ __forceinline__ static Point<Scalar> point_of_lane(const Point<Scalar>& p, int lane) {
    return {from_lane(p.x, lane), from_lane(p.y, lane), from_lane(p.z, lane), 0};
  }

 private:
  __device__ __forceinline__ FarthestCandidate<Scalar> farthest_held() const {
    FarthestCandidate<Scalar> farthest = FarthestCandidate<Scalar>::none();
    farthest.index = 0;
#pragma unroll
    for (int j = 0; j < Held; ++j) farthest.append(clearances_[j], j);
    farthest.index = first_ + farthest.index * stride_;
    return farthest;
  }

  const PointColumns<Scalar>& columns_;
  const Cloud<Scalar>& cloud_;
  int32_t first_;
  int32_t stride_;
  Point<Scalar> points_[Held == 0 ? 1 : Held];
  Scalar clearances_[Held == 0 ? 1 : Held];
};

/// The lane whose candidate has the clearance `most`; of several, the one with the smallest index.
template <class Scalar>
__device__ __forceinline__ int winning_lane(const FarthestCandidate<Scalar>& farthest,
                                            Scalar most) {
  const bool ties = farthest.clearance == most;
  uint32_t lanes = ballot(ties);
  if ((lanes & (lanes - 1)) != 0) {
    lanes = ballot(farthest.index == warp_min(ties ? farthest.index : largest<int32_t>));
  }
  return 31 - __clz(static_cast<int>(lanes));
}

template <class Scalar, int Held>
__device__ __forceinline__ void sample_cloud(const SamplingJob<Scalar>& job, int32_t c,
                                             SamplingGroup<Scalar>& group) {
  const Cloud<Scalar> cloud = job.points[c];
  Share<Scalar, Held> share(job.columns, cloud, group.thread(), group.threads());
  const FarthestCandidate<Scalar> survey = group.exchange(share.survey()).of_warp();
  const int32_t picks = uniform(smaller(job.wanted(c), survey.finite));
  job.end_row(c, picks, group.thread(), group.threads());
  if (picks == 0) return;

  FarthestCandidate<Scalar> farthest = FarthestCandidate<Scalar>::none();
  if (lane_id() == 0) farthest = {0, 0, job.first_pick(c, survey.index), 0};
  for (int32_t done = 0;;) {
    Point<Scalar> candidate{0, 0, 0, farthest.index};
    if (Held != 0 && farthest.clearance >= 0) candidate = cloud.load(farthest.index);
    const Scalar bound = largest_clearance(farthest.runner_up);
    Scalar most = largest_clearance(farthest.clearance);
    int32_t column = -1;  // Of this lane's candidate in the results. None is picked twice a round.
    do {
      const int winner = winning_lane(farthest, most);
      if (lane_id() == winner) column = done;
      ++done;
      if constexpr (Held == 0) break;  // Measuring wide candidates costs more than meeting again.
      const Point<Scalar> pick = share.point_of_lane(candidate, winner);
      farthest.clearance = fmin(farthest.clearance, squared_distance(candidate, pick));
      most = largest_clearance(farthest.clearance);
      share.lower_held(pick);
    } while (most > bound && done < picks);

    if (column >= 0 && group.thread() < warp_size) job.indices.set(c, column, farthest.index);
    if (done == picks) return;
    farthest = group.exchange(share.farthest_after(ballot(column >= 0), candidate));
  }
}

template <class Scalar, int Held>
__global__ void __launch_bounds__(most_group_threads)
    sample_clouds(const __grid_constant__ SamplingJob<Scalar> job,
                  const __grid_constant__ GroupPlan plan, Board<Scalar>* boards) {
  __shared__ Board<Scalar> shared;
  SamplingGroup<Scalar> group(plan, shared, boards);
  for (int64_t c = group.number(); c < job.points.count; c += plan.groups) {
    sample_cloud<Scalar, Held>(job, static_cast<int32_t>(c), group);
  }
  group.sync_cluster();
}

}  // namespace plesio::detail
