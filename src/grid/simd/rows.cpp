// Shares out teams of consecutive tasks, in code that is compiled for each instruction set.
#include "grid/simd/rows.hpp"

#include "grid/simd/team_search.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "grid/simd/rows.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::pairs::HWY_NAMESPACE {

using detail::HWY_NAMESPACE::SimdDevice;
using detail::HWY_NAMESPACE::SimdLanes;

/// Counting and filling are one kernel, so that the search is compiled once.
template <class Real, bool Plain>
struct RunTeams {
  struct Storage {};

  int64_t items() const { return divide_up(sorted.tasks, team_tasks); }

  void operator()(const SimdLanes& /*lanes*/, Storage& /*storage*/, std::byte* /*memory*/,
                  int64_t team) const {
    const int64_t first = team * team_tasks;
    const int64_t end = smaller(first + team_tasks, sorted.tasks);
    RowRecorder recorder(job, first, *recorded);
    RowWriter writer(job);
    std::optional<TeamSearch<SimdLanes, Real, Plain>> search;
    for (int64_t number = first; number < end;) {
      const Task task = sorted.task(number);
      if (fills && writer.replay(number, task, sorted.sites.indices[task.place])) {
        ++number;
        continue;
      }
      if (!search) search.emplace(sorted, fills ? static_cast<RowBuffer&>(writer) : recorder);
      number = search->search_some(number, end);
    }
    if (!fills) recorder.flush(end);
  }

  SortedParticles<Real> sorted;
  RowJob job;
  bool fills;
  std::atomic<int64_t>* recorded;
  int64_t team_tasks = clamp<int64_t>(sorted.tasks / 1024 * 16, 16, 128);  // Enough teams to share.
};

void run_teams(const SimdHost& host, const AnySortedParticles& any, const RowJob& job, bool fills) {
  std::atomic<int64_t> recorded = 0;
  with_kernel_kind(any, [&](const auto& sorted, auto plain) {
    const RunTeams<decltype(sorted.cutoff), decltype(plain)::value> kernel{sorted, job, fills,
                                                                           &recorded};
    launch_lanes(SimdDevice{host}, "", kernel, Workers{kernel.items()});
  });
}

}  // namespace plesio::detail::pairs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::pairs {

HWY_EXPORT(run_teams);

void count_rows_by_simd(const SimdHost& host, const AnySortedParticles& any, const RowJob& job) {
  HWY_DYNAMIC_DISPATCH(run_teams)(host, any, job, false);
}

void fill_rows_by_simd(const SimdHost& host, const AnySortedParticles& any, const RowJob& job) {
  HWY_DYNAMIC_DISPATCH(run_teams)(host, any, job, true);
}

}  // namespace plesio::detail::pairs
#endif
