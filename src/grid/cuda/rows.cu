// Walks for the tasks that warp_rows.hpp does not take. As a rule one thread walks each. A warp's
// tasks lie side by side in a pencil, so its loads fall on a few cache lines and its loops have
// nearly one length.
#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "grid/cuda/lane_groups.cuh"
#include "grid/cuda/replay.cuh"
#include "grid/cuda/rows.hpp"
#include "grid/cuda/staged_writer.cuh"
#include "grid/cuda/transpose.cuh"
#include "grid/cuda/tree_packet.cuh"
#include "grid/cuda/warp_rows.hpp"
#include "grid/sort_rows.hpp"
#include "runtime/cuda/lanes.cuh"

namespace plesio::detail::pairs {
namespace {

constexpr int threads = 64;
/// These cap the registers. Filling gains less from more warps than it loses to spills.
template <class Route, class Real, bool Plain>
constexpr int counting_blocks = Plain ? 14 : 10;
template <>
constexpr int counting_blocks<WalkAsPacket, float, false> = 16;
template <bool Plain>
constexpr int filling_blocks = Plain ? 10 : 8;

/// Entries that a thread collects: few for contiguous rows, to leave most of L1 to the candidates.
constexpr int contiguous_depth = 32;
constexpr int deepest_column = 160;

/// Below this many tasks for each multiprocessor, a build lasts as long as its slowest thread, so
/// a group of lanes shares each task.
constexpr int few_tasks = 256;
constexpr int group_lanes = 4;

bool has_few(const CudaDevice& device, int64_t tasks) {
  return tasks < int64_t{few_tasks} * device.traits().processors;
}

/// Warps leave little behind in a dense system, so fewer blocks look for it.
int64_t blocks_for(const CudaDevice& device, const RowJob& job, int64_t walkers) {
  const int64_t blocks = divide_up(walkers, threads);
  if (job.left_behind == nullptr) return blocks;
  return smaller(blocks, int64_t{128} * device.traits().processors);
}

template <int Lanes, bool Plain, class Body>
__device__ __forceinline__ void each_walker(const RowJob& job, int64_t tasks, const Body& body) {
  for (int64_t thread = int64_t{blockIdx.x} * threads + threadIdx.x; thread < tasks * Lanes;
       thread += int64_t{gridDim.x} * threads) {
    if constexpr (!Plain) return body(thread);
    const uint32_t task = thread / Lanes;
    if (job.left_behind == nullptr ||
        (job.left_behind[task / warp_size] >> task % warp_size & 1) != 0) {
      body(thread);
    }
  }
}

template <class Counter, class Route, class Real, bool Plain>
__global__ void __launch_bounds__(threads, counting_blocks<Route, Real, Plain>)
    count_kernel(const __grid_constant__ SortedParticles<Real> sorted,
                 const __grid_constant__ RowJob job) {
  each_walker<Counter::lanes, Plain>(job, sorted.tasks, [&](int64_t thread) {
    count_row<Counter, Plain, Route>(sorted, job, thread);
  });
}

template <class Writer, class Route, class Real, bool Plain, class... Arguments>
__global__ void __launch_bounds__(threads, filling_blocks<Plain>)
    fill_kernel(const __grid_constant__ SortedParticles<Real> sorted,
                const __grid_constant__ RowJob job, int64_t tasks, Arguments... arguments) {
  each_walker<Writer::lanes, Plain>(job, tasks, [&](int64_t thread) {
    if (!Plain && Writer::lanes == 1 && job.cached.is_whole(thread)) return;
    fill_row<Writer, Plain, Route>(sorted, job, thread, arguments...);
  });
}

/// Calls `body` with the route for tasks that a Sink takes.
template <class Sink, bool Plain, class Real, class Body>
void with_route(const SortedParticles<Real>& sorted, const Body& body) {
  if constexpr (!Plain && Sink::lanes == 1) {
    if (sorted.tree.nodes != nullptr && sorted.rules.reach.radii != Radii::none)
      return body(WalkAsPacket());
  }
  body(WalkAlone());
}

template <class Counter, bool Plain, class Real>
void launch_count(const CudaDevice& device, const SortedParticles<Real>& sorted,
                  const RowJob& job) {
  with_route<Counter, Plain>(sorted, [&]<class Route>(Route) {
    device.launch("plesio::pairs::count_rows", count_kernel<Counter, Route, Real, Plain>,
                  blocks_for(device, job, sorted.tasks * Counter::lanes), threads, 0, sorted, job);
  });
}

template <class Writer, bool Plain, class Real, class... Arguments>
void launch_fill(const CudaDevice& device, const SortedParticles<Real>& sorted, const RowJob& job,
                 size_t shared_bytes, Arguments... arguments) {
  const int64_t tasks = fill_tasks(sorted, job);
  with_route<Writer, Plain>(sorted, [&]<class Route>(Route) {
    device.launch("plesio::pairs::fill_rows", fill_kernel<Writer, Route, Real, Plain, Arguments...>,
                  blocks_for(device, job, tasks * Writer::lanes), threads, shared_bytes, sorted,
                  job, tasks, arguments...);
  });
}

}  // namespace

void count_rows(const CudaDevice& device, const AnySortedParticles& any, const RowJob& job) {
  if (job.left_behind != nullptr)
    count_by_warps(device, std::get<SortedParticles<float>>(any), job);
  with_kernel_kind(any, [&](const auto& sorted, auto plain) {
    constexpr bool is_plain = decltype(plain)::value;
    if (has_few(device, sorted.tasks)) {
      launch_count<GroupCounter<group_lanes>, is_plain>(device, sorted, job);
    } else {
      launch_count<PairCounter, is_plain>(device, sorted, job);
    }
  });
}

void fill_rows(const CudaDevice& device, const AnySortedParticles& any, const RowJob& job) {
  if (job.left_behind != nullptr) fill_by_warps(device, std::get<SortedParticles<float>>(any), job);
  const int columns = job.rows.images != nullptr ? 2 : 1;
  with_kernel_kind(any, [&](const auto& sorted, auto plain) {
    constexpr bool is_plain = decltype(plain)::value;
    if (has_few(device, fill_tasks(sorted, job))) {
      // So few tasks were also counted by groups, which cache no masks.
      launch_fill<GroupWriter<group_lanes>, is_plain>(device, sorted, job, 0);
    } else {
      if (job.cached.depth != 0) replay_rows(device, sorted, job);
      using Staged = StagedWriter<threads, is_plain>;
      const int depth = job.places == nullptr ? contiguous_depth
                                              : smaller(job.rows.width, deepest_column / columns) +
                                                    Staged::least_depth;
      launch_fill<Staged, is_plain>(device, sorted, job,
                                    sizeof(int32_t) * threads * depth * columns, depth);
    }
  });
  if (job.has_squares()) transpose_squares(device, job.rows);
}

void sort_rows(const CudaDevice& device, const Rows& rows) {
  sort_each_row(device, rows);
}

}  // namespace plesio::detail::pairs
