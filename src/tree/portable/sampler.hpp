// Portable farthest point sampling. A team sweeps its points once per pick. A cloud that one team
// would take too long over is cut into slices, whose teams meet between launches.
#pragma once

#include "runtime/portable/device.hpp"
#include "runtime/scratch.hpp"
#include "tree/sampling/job.hpp"
#include "tree/sampling/tuning.hpp"

namespace plesio::detail {
/// The point with the largest clearance among some, and how many of them are finite.
template <class Scalar>
struct Farthest {
  using Value = Farthest;

  PLESIO_INLINE static Farthest identity() { return {no_clearance<Scalar>, largest<int32_t>, 0}; }

  PLESIO_INLINE static Farthest join(const Farthest& a, const Farthest& b) {
    const bool takes_b =
        b.clearance > a.clearance || (b.clearance == a.clearance && b.index < a.index);
    return {takes_b ? b.clearance : a.clearance, takes_b ? b.index : a.index, a.finite + b.finite};
  }

  Scalar clearance;
  int32_t index;
  int32_t finite;
};

/// Lowers the clearances of some rows of a cloud for a new pick.
template <class Scalar>
struct Sweep {
  PLESIO_INLINE Scalar lower(int64_t row) const {
    const Scalar distance = cloud.dimensions > 3
                                ? columns.distance(row, cloud[pick.index], cloud.dimensions)
                                : squared_distance(columns.point(row), pick);
    return columns.clearances[row] = smaller(columns.clearances[row], distance);
  }

  /// For a CPU. Its vector loops track only the largest clearance of each block of rows, and the
  /// best block is then read again.
  Farthest<Scalar> lower_in_blocks(Span rows) const {
    constexpr int64_t block = 256;
    Key most = key_of(no_clearance<Scalar>);
    int64_t best = rows.begin;
    for (int64_t first = rows.begin; first < rows.end(); first += block) {
      const int64_t end = smaller<int64_t>(first + block, rows.end());
      const Key key = cloud.dimensions > 3 ? lower_wide(first, end) : lower_narrow(first, end);
      if (key > most) best = first;
      most = larger(most, key);
    }
    if (most < 0) return Farthest<Scalar>::identity();
    while (key_of(columns.clearances[best]) != most) ++best;
    return {columns.clearances[best], static_cast<int32_t>(best - cloud.begin), 0};
  }

  /// Keys order as clearances do. Compilers vectorize a maximum only of integers.
  using Key = std::make_signed_t<Bits<Scalar>>;
  static Key key_of(Scalar clearance) { return bit_cast<Key>(clearance); }

  template <class Distance>
  Key lower_each(int64_t first, int64_t end, const Distance& distance) const {
    Scalar* const clearances = columns.clearances;
    Key most = key_of(no_clearance<Scalar>);
    for (int64_t row = first; row < end; ++row) {
      const Scalar clearance = smaller(clearances[row], distance(row));
      clearances[row] = clearance;
      most = larger(most, key_of(clearance));
    }
    return most;
  }

  Key lower_narrow(int64_t first, int64_t end) const {
    return lower_each(first, end, [from = columns, to = pick](int64_t row) {
      return squared_distance(from.point(row), to);
    });
  }

  Key lower_wide(int64_t first, int64_t end) const {
    constexpr int group = 32;
    const Coordinates<Scalar> to = cloud[pick.index];
    Key most = key_of(no_clearance<Scalar>);
    for (; first + group <= end; first += group) {
      Scalar distances[group];
      sum_in_order(cloud.dimensions, distances, [&](int64_t c, Scalar* sums) {
        const Scalar* from = columns.column(c) + first;
        const Scalar own = to[c];
        for (int i = 0; i < group; ++i) sums[i] += square(from[i] - own);
      });
      most = larger(most, lower_each(first, first + group,
                                     [&](int64_t row) { return distances[row - first]; }));
    }
    for (; first < end; ++first) most = larger(most, key_of(lower(first)));
    return most;
  }

  PointColumns<Scalar> columns;
  Cloud<Scalar> cloud;
  Point<Scalar> pick;
};

/// A host's thread, in the place of a team.
struct TeamOfOne {
  PLESIO_INLINE int league_rank() const { return rank; }
  PLESIO_INLINE static int team_rank() { return 0; }
  PLESIO_INLINE static int team_size() { return 1; }

  int rank;
};

/// Step 0 surveys a slice. Step j makes pick j - 1 from what the step before found, and sweeps.
template <class ExecutionSpace, class Scalar>
struct SampleSlices {
  using Team = std::conditional_t<is_host_space<ExecutionSpace>, TeamOfOne,
                                  typename PortableDevice<ExecutionSpace>::Team>;
  using Best = Farthest<Scalar>;

  PLESIO_INLINE void operator()(const Team& team) const {
    const int32_t c = team.league_rank() / slices;
    const int32_t slice = team.league_rank() % slices;
    const Cloud<Scalar> cloud = job.points[c];
    const auto edge = [&](int64_t s) { return static_cast<int32_t>(cloud.size * s / slices); };
    const Span rows{cloud.begin + edge(slice), edge(slice + 1) - edge(slice)};
    const bool writes = slice == 0 && team.team_rank() == 0;

    Best own = first_step == 0 ? survey(team, cloud, rows) : partial(first_step - 1, c, slice);
    for (int64_t step = larger<int64_t>(first_step, 1); step <= last_step; ++step) {
      if (stop.is_set()) return;
      const Best best =
          slices == 1 ? own
                      : join_each(team, slices, [&](int32_t s) { return partial(step - 1, c, s); });
      const int32_t picks = smaller(job.wanted(c), best.finite);
      if (step == 1 && slice == 0) job.end_row(c, picks, team.team_rank(), team.team_size());
      if (step > picks) break;
      const int32_t pick = step == 1 ? job.first_pick(c, best.index) : best.index;
      if (writes) job.indices.set(c, static_cast<int32_t>(step - 1), pick);
      const int32_t finite = own.finite;
      own = sweep(team, {job.columns, cloud, cloud.load(pick)}, rows);
      own.finite = finite;
    }
    if (slices > 1 && team.team_rank() == 0) partial(last_step, c, slice) = own;
  }

  PLESIO_INLINE Best survey(const Team& team, const Cloud<Scalar>& cloud, Span rows) const {
    return join_each(team, rows.size, [&](int32_t i) {
      const Scalar clearance = job.columns.clearances[rows.begin + i];
      return Best{clearance, rows.begin + i - cloud.begin, clearance >= 0};
    });
  }

  PLESIO_INLINE static Best sweep([[maybe_unused]] const Team& team, const Sweep<Scalar>& step,
                                  Span rows) {
    Best best = Best::identity();
    if constexpr (is_host_space<ExecutionSpace>) {
#if !defined(PLESIO_DEVICE_PASS)
      best = step.lower_in_blocks(rows);
#endif
    } else {
      best = join_each(team, rows.size, [&](int32_t i) {
        return Best{step.lower(rows.begin + i), rows.begin + i - step.cloud.begin, 0};
      });
    }
    return best;
  }

  template <class Make>
  PLESIO_INLINE static Best join_each([[maybe_unused]] const Team& team, int32_t count,
                                      const Make& make) {
    Best all = Best::identity();
    if constexpr (is_host_space<ExecutionSpace>) {
      for (int32_t i = 0; i < count; ++i) all = Best::join(all, make(i));
    } else {
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, int64_t{count}),
          [&](int64_t i, Best& some) { some = Best::join(some, make(static_cast<int32_t>(i))); },
          JoinedBy<Best, Kokkos::HostSpace>{&all});
    }
    return all;
  }

  /// Steps alternate between two sets, since a team may write before another has read.
  PLESIO_INLINE Best& partial(int64_t step, int32_t c, int32_t slice) const {
    return partials[(step % 2 * job.points.count + c) * slices + slice];
  }

  SamplingJob<Scalar> job;
  int32_t slices;
  Best* partials;
  int64_t first_step;
  int64_t last_step;
  StopFlag stop;
};

template <class ExecutionSpace, class Scalar>
class Sampler<PortableDevice<ExecutionSpace>, Scalar> {
  using Device = PortableDevice<ExecutionSpace>;

 public:
  Sampler(const Device& device, const CloudShape& shape)
      : device_(device), shape_(shape), slices_(sampling_slices(device.traits(), shape)) {}

  static bool needs_columns() { return true; }

  void carve(Carver& carver) {
    partials_ =
        carver.take<Farthest<Scalar>>(slices_ == 1 ? 0 : int64_t{2} * shape_.count * slices_);
  }

  void run(const SamplingJob<Scalar>& job) const {
    // Step 1 pads the rows, so it runs even if there is nothing to pick.
    const int32_t steps = larger(smaller(job.count, shape_.cloud_rows), 1);
    const StopFlag stop = device_.stop_flag();
    if (slices_ == 1) return launch({job, slices_, partials_, 0, steps, stop});
    for (int64_t step = 0; step <= steps; ++step)
      launch({job, slices_, partials_, step, step, stop});
  }

 private:
  void launch(const SampleSlices<ExecutionSpace, Scalar>& kernel) const {
    constexpr const char* label = "plesio::sample_slices";
    const int32_t teams = shape_.count * slices_;
    if constexpr (Device::is_host) {
      const double values = static_cast<double>(shape_.rows) * shape_.dimensions;
      device_.for_each_vectorized(
          label, teams, [&](int64_t team) { kernel(TeamOfOne{static_cast<int>(team)}); },
          Load{.nanoseconds =
                   values * static_cast<double>(kernel.last_step - kernel.first_step + 1) / 6});
    } else {
      constexpr int most_threads = 512;
      using Teams =
          Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Kokkos::LaunchBounds<most_threads, 1>>;
      const int threads = shape_.likely_size / slices_ > 2048 ? most_threads : 256;
      Kokkos::parallel_for(label, Teams(device_.exec(), teams, threads), kernel);
    }
  }

  const Device& device_;
  CloudShape shape_;
  int32_t slices_;
  Farthest<Scalar>* partials_ = nullptr;
};

}  // namespace plesio::detail
