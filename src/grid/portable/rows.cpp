// The portable kernels. On a GPU, a team takes consecutive tasks, which share most of their
// candidates, one for each thread. A CPU's are in simd/.
#include "grid/portable/rows.hpp"

#include "grid/portable/sector_writer.hpp"
#include "grid/simd/rows.hpp"
#include "grid/sort_rows.hpp"
#include "runtime/portable/lanes.hpp"

namespace plesio::detail::pairs {
namespace {

constexpr int team_tasks = 128;

class DirectWriter : public SingleLane {
 public:
  PLESIO_INLINE explicit DirectWriter(const Slot& slot) : slot_(slot) {}

  PLESIO_INLINE void take(const Candidates<false>& batch, Image image) {
    PLESIO_UNROLL
    for (int k = 0; k < Candidates<false>::size; ++k) {
      if (batch.is_pair[k]) slot_.store(count_, batch.index[k], image);
      count_ += batch.is_pair[k];
    }
  }

  PLESIO_INLINE int64_t finish() const {
    slot_.pad(count_);
    return count_;
  }

 private:
  Slot slot_;
  int64_t count_ = 0;
};

template <class Real, bool Plain>
struct CountRow {
  PLESIO_INLINE void operator()(int64_t task) const {
    count_row<PairCounter, Plain>(sorted, job, task);
  }

  SortedParticles<Real> sorted;
  RowJob job;
};

template <class Real, bool Plain>
struct FillRow {
  PLESIO_INLINE void operator()(int64_t task) const {
    if (!Plain && job.cached.is_whole(task)) return replay(task);
    fill_row<DirectWriter, Plain>(sorted, job, task);
  }

  PLESIO_INLINE void replay(int64_t task) const {
    const HitMask* sets = job.cached.sets_of(task);
    const Slot slot = replayed_slot(sorted, job, task);
    int64_t count = 0;
    for (int k = 0, size = job.cached.sizes[task]; k < size; ++k) {
      for (HitMask pairs = sets[k]; pairs.bits != 0;) {
        slot.store(count++, sorted.sites.indices[pairs.pop()], home_image);
      }
    }
    slot.pad(count);
  }

  SortedParticles<Real> sorted;
  RowJob job;
};

/// For rows that a SectorWriter can take.
template <class Real, bool Plain>
struct FillRowBySectors : FillRow<Real, Plain> {
  using Scratch = SectorWriter::Ring;

  static constexpr bool is_lean = Plain;

  PLESIO_INLINE void operator()(int64_t task, Scratch* ring) const {
    if (!Plain && this->job.cached.is_whole(task)) return this->replay(task);
    fill_row<SectorWriter, Plain>(this->sorted, this->job, task, ring);
  }
};

template <class Step>
concept UsesScratch = requires {
  typename Step::Scratch;
};

template <class ExecutionSpace, class Step>
struct TeamOfTasks {
  using Team = typename PortableDevice<ExecutionSpace>::Team;

  PLESIO_INLINE void operator()(const Team& team) const {
    const int64_t first = int64_t{team.league_rank()} * team_tasks;
    const auto count = static_cast<int>(smaller<int64_t>(team_tasks, tasks - first));
    if constexpr (UsesScratch<Step>) {
      using Scratch = typename Step::Scratch;
      auto* all = static_cast<Scratch*>(
          team.team_shmem().get_shmem_aligned(team_tasks * sizeof(Scratch), alignof(Scratch)));
      if (team.team_rank() < count) step(first + team.team_rank(), all + team.team_rank());
    } else {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](int k) { step(first + k); });
    }
  }

  Step step;
  int64_t tasks;
};

template <class ExecutionSpace, class Step>
void run_tasks(const PortableDevice<ExecutionSpace>& device, const char* label, int64_t tasks,
               const Step& step) {
  if (tasks == 0) return;
  // Claiming that a team may have more threads caps the registers, which a lean step gains from.
  constexpr bool is_lean = requires {
    requires Step::is_lean;
  };
  using Bounds = Kokkos::LaunchBounds<is_lean ? 6 * team_tasks : team_tasks>;
  using Teams = Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Bounds>;
  Teams teams(device.exec(), static_cast<int>(divide_up(tasks, team_tasks)), team_tasks);
  if constexpr (UsesScratch<Step>) {
    teams.set_scratch_size(0, Kokkos::PerTeam((team_tasks + 1) * sizeof(typename Step::Scratch)));
  }
  Kokkos::parallel_for(label, teams, TeamOfTasks<ExecutionSpace, Step>{step, tasks});
}

}  // namespace

template <class ExecutionSpace>
void count_rows(const PortableDevice<ExecutionSpace>& device, const AnySortedParticles& any,
                const RowJob& job) {
  constexpr const char* label = "plesio::pairs::count_rows";
  if constexpr (is_host_space<ExecutionSpace>) {
    device.on_simd(label, count_rows_by_simd, any, job);
  } else {
    with_kernel_kind(any, [&](const auto& sorted, auto plain) {
      using Step = CountRow<decltype(sorted.cutoff), decltype(plain)::value>;
      run_tasks(device, label, sorted.tasks, Step{sorted, job});
    });
  }
}

template <class ExecutionSpace>
void fill_rows(const PortableDevice<ExecutionSpace>& device, const AnySortedParticles& any,
               const RowJob& job) {
  constexpr const char* label = "plesio::pairs::fill_rows";
  if constexpr (is_host_space<ExecutionSpace>) {
    device.on_simd(label, fill_rows_by_simd, any, job);
  } else {
    with_kernel_kind(any, [&](const auto& sorted, auto plain) {
      using Step = FillRow<decltype(sorted.cutoff), decltype(plain)::value>;
      using BySectors = FillRowBySectors<decltype(sorted.cutoff), decltype(plain)::value>;
      if (job.rows.step == 1 && job.rows.images == nullptr) {
        return run_tasks(device, label, fill_tasks(sorted, job), BySectors{{sorted, job}});
      }
      run_tasks(device, label, fill_tasks(sorted, job), Step{sorted, job});
    });
  }
}

template <class ExecutionSpace>
void sort_rows(const PortableDevice<ExecutionSpace>& device, const Rows& rows) {
  sort_each_row(device, rows);
}

#define PLESIO_INSTANTIATE(Space)                                                                  \
  template void count_rows(const PortableDevice<Space>&, const AnySortedParticles&,                \
                           const RowJob&);                                                         \
  template void fill_rows(const PortableDevice<Space>&, const AnySortedParticles&, const RowJob&); \
  template void sort_rows(const PortableDevice<Space>&, const Rows&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::pairs
