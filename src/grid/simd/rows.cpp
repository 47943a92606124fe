// A thread takes a team of consecutive tasks, which share most of their candidates, and runs them
// one after another with its vector lanes across the candidates.
#include "grid/simd/rows.hpp"

#include "grid/simd/buffered_writer.hpp"
#include "grid/simd/recording.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "grid/simd/rows.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::pairs::HWY_NAMESPACE {

using detail::HWY_NAMESPACE::SimdDevice;
using detail::HWY_NAMESPACE::SimdLanes;

template <class Real, bool Plain, bool Fills>
struct RunTeams {
  struct Storage {};

  int64_t items() const { return divide_up(tasks, team_tasks); }

  void operator()(const SimdLanes& /*lanes*/, Storage& /*storage*/, std::byte* /*memory*/,
                  int64_t team) const {
    const int64_t first = team * team_tasks;
    const int64_t end = smaller(first + team_tasks, tasks);
    Recording<SimdLanes> recording(job, first, static_cast<int>(end - first));
    const bool records = job.recorded_depth != 0;
    if constexpr (Fills) {
      for (int64_t task = first; task < end; ++task) {
        if (records && recording.replay(sorted.sites.indices[task])) continue;
        fill_row<BufferedWriter<SimdLanes>, true, Plain>(sorted, job, task);
      }
    } else if (records) {
      recording.record<Plain>(sorted, first, end);
    } else {
      for (int64_t task = first; task < end; ++task)
        count_row<PairCounter<true>, true, Plain>(sorted, job, task);
    }
  }

  SortedParticles<Real> sorted;
  RowJob job;
  int64_t tasks;
  int64_t team_tasks = clamp<int64_t>(sorted.tasks / 1024 * 16, 16, 128);  // Enough teams to share.
};

template <bool Fills>
void run_teams(const SimdHost& host, const AnySortedParticles& any, const RowJob& job) {
  with_kernel_kind(any, [&](const auto& sorted, auto plain) {
    const RunTeams<decltype(sorted.cutoff), decltype(plain)::value, Fills> kernel{
        sorted, job, Fills ? fill_tasks(sorted, job) : sorted.tasks};
    launch_lanes(SimdDevice{host}, "", kernel, Workers{kernel.items()});
  });
}

void count_teams(const SimdHost& host, const AnySortedParticles& any, const RowJob& job) {
  run_teams<false>(host, any, job);
}

void fill_teams(const SimdHost& host, const AnySortedParticles& any, const RowJob& job) {
  run_teams<true>(host, any, job);
}

}  // namespace plesio::detail::pairs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::pairs {

HWY_EXPORT(count_teams);
HWY_EXPORT(fill_teams);

void count_rows_by_simd(const SimdHost& host, const AnySortedParticles& any, const RowJob& job) {
  HWY_DYNAMIC_DISPATCH(count_teams)(host, any, job);
}

void fill_rows_by_simd(const SimdHost& host, const AnySortedParticles& any, const RowJob& job) {
  HWY_DYNAMIC_DISPATCH(fill_teams)(host, any, job);
}

}  // namespace plesio::detail::pairs
#endif
