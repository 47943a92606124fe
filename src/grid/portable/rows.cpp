// The portable kernels. A team takes consecutive tasks, which share most of their candidates: on a
// GPU one for each thread, on a CPU one after another with vector lanes across the candidates.
#include "grid/portable/rows.hpp"

#include "grid/portable/recording.hpp"
#include "grid/portable/sector_writer.hpp"
#include "grid/sort_rows.hpp"
#include "runtime/portable/lanes.hpp"

namespace plesio::detail::pairs {
namespace {

constexpr int team_tasks = 128;

/// For a GPU.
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

/// For a CPU, which stores whole batches and so needs room past a row's end.
class BufferedWriter : public SingleLane {
  using Batch = Candidates<true>;

 public:
  PLESIO_INLINE explicit BufferedWriter(const Slot& slot) : slot_(slot) {}

  PLESIO_INLINE void take(const Batch& batch, Image image) {
    if (slot_.images != nullptr) {
      for (int k = 0; k < Batch::size; ++k) images_[pending_ + k] = image;
    }
    pending_ += pack(batch, batch.index, indices_ + pending_);
    if (pending_ > capacity - Batch::size) flush();
  }

  PLESIO_INLINE int64_t finish() {
    flush();
    slot_.pad(written_);
    return written_;
  }

 private:
  static constexpr size_t capacity = 256;

  PLESIO_INLINE void flush() {
    const int64_t fitting = smaller<int64_t>(pending_, slot_.room - written_);
    copy(indices_, fitting, slot_.indices);
    if (slot_.images != nullptr) copy(images_, fitting, slot_.images);
    written_ += static_cast<int64_t>(pending_);
    pending_ = 0;
  }

  template <class T>
  PLESIO_INLINE void copy(const T* from, int64_t count, T* row) const {
    for (int64_t k = 0; k < count; ++k) row[(written_ + k) * slot_.step] = from[k];
  }

  Slot slot_;
  int64_t written_ = 0;
  size_t pending_ = 0;
  int32_t indices_[capacity];
  Image images_[capacity];
};

/// A CPU calls a step's `run_team`, and a GPU calls the step itself for each task.
template <class Real, bool OnHost, bool Plain>
struct CountRow {
  PLESIO_INLINE void run_team(int64_t first, int count) const {
    if (job.recorded_depth != 0) {
      return Recording(job, first, count).record<Plain>(sorted, first, first + count);
    }
    for (int64_t task = first; task < first + count; ++task) (*this)(task);
  }

  PLESIO_INLINE void operator()(int64_t task) const {
    count_row<PairCounter<OnHost>, OnHost, Plain>(sorted, job, task);
  }

  SortedParticles<Real> sorted;
  RowJob job;
};

template <class Real, bool OnHost, bool Plain>
struct FillRow {
  PLESIO_INLINE void run_team(int64_t first, int count) const {
    Recording recording(job, first, count);
    for (int64_t task = first; task < first + count; ++task) {
      if (job.recorded_depth == 0 || !recording.replay(sorted.sites.indices[task])) (*this)(task);
    }
  }

  PLESIO_INLINE void operator()(int64_t task) const {
    if constexpr (!OnHost && !Plain) {
      if (job.cached.is_whole(task)) return replay(task);
    }
    using Writer = std::conditional_t<OnHost, BufferedWriter, DirectWriter>;
    fill_row<Writer, OnHost, Plain>(sorted, job, task);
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

/// For a GPU, and rows that a SectorWriter can take.
template <class Real, bool Plain>
struct FillRowBySectors : FillRow<Real, false, Plain> {
  using Scratch = SectorWriter::Ring;

  PLESIO_INLINE void operator()(int64_t task, Scratch* ring) const {
    if (!Plain && this->job.cached.is_whole(task)) return this->replay(task);
    fill_row<SectorWriter, false, Plain>(this->sorted, this->job, task, ring);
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
    if constexpr (is_host_space<ExecutionSpace>) {
      vectorized<true>([&] { step.run_team(first, count); });
    } else if constexpr (UsesScratch<Step>) {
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

/// Rows differ in length, so CPU threads take teams as they become free.
template <class ExecutionSpace, class Step>
void run_tasks(const PortableDevice<ExecutionSpace>& device, const char* label, int64_t tasks,
               const Step& step) {
  if (tasks == 0) return;
  using Teams = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>, LightWeight,
                                   Kokkos::LaunchBounds<team_tasks>>;
  Teams teams(device.exec(), static_cast<int>(divide_up(tasks, team_tasks)),
              is_host_space<ExecutionSpace> ? 1 : team_tasks);
  if constexpr (UsesScratch<Step>) {
    teams.set_scratch_size(0, Kokkos::PerTeam((team_tasks + 1) * sizeof(typename Step::Scratch)));
  }
  device.launch(label, teams, TeamOfTasks<ExecutionSpace, Step>{step, tasks});
}

}  // namespace

template <class ExecutionSpace>
void count_rows(const PortableDevice<ExecutionSpace>& device, const AnySortedParticles& any,
                const RowJob& job) {
  with_kernel_kind(any, [&](const auto& sorted, auto plain) {
    using Step =
        CountRow<decltype(sorted.cutoff), is_host_space<ExecutionSpace>, decltype(plain)::value>;
    run_tasks(device, "plesio::pairs::count_rows", sorted.tasks, Step{sorted, job});
  });
}

template <class ExecutionSpace>
void fill_rows(const PortableDevice<ExecutionSpace>& device, const AnySortedParticles& any,
               const RowJob& job) {
  with_kernel_kind(any, [&](const auto& sorted, auto plain) {
    using Step =
        FillRow<decltype(sorted.cutoff), is_host_space<ExecutionSpace>, decltype(plain)::value>;
    constexpr const char* label = "plesio::pairs::fill_rows";
    if constexpr (!is_host_space<ExecutionSpace>) {
      using BySectors = FillRowBySectors<decltype(sorted.cutoff), decltype(plain)::value>;
      if (job.rows.step == 1 && job.rows.images == nullptr) {
        return run_tasks(device, label, fill_tasks(sorted, job), BySectors{{sorted, job}});
      }
    }
    run_tasks(device, label, fill_tasks(sorted, job), Step{sorted, job});
  });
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
