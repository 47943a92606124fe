// Finds one particle's neighbors. Every kernel runs this walk or keeps to its order: by run, and
// then by place.
#pragma once

#include <cstdint>
#include <type_traits>

#include <plesio/detail/grid/runs.hpp>

namespace plesio::detail::pairs {

template <class Sink>
concept AddsSets = requires(Sink& sink) {
  sink.add(HitMask());
};

/// `Plain` promises `SortedParticles::is_plain`. `Lanes` threads may walk one task in step: they
/// take consecutive shares of each run, by `Task::lane`.
template <class Real, bool OnHost, bool Plain = false, int Lanes = 1>
class Walk {
  using Batch = Candidates<OnHost>;
  using Filter = PairFilter<Real, OnHost, Plain>;

 public:
  PLESIO_INLINE Walk(const SortedParticles<Real>& sorted, const Task& task)
      : sorted_(sorted), task_(task), filter_(sorted, task.place) {}

  PLESIO_INLINE const Filter& filter() const { return filter_; }
  PLESIO_INLINE std::int32_t row() const { return filter_.self().index; }
  PLESIO_INLINE int structure() const { return filter_.structure(); }
  PLESIO_INLINE bool has_row() const { return row() < sorted_.rules.end_row; }

  /// Calls `sink.take(candidates, image)` for each batch. A sink with `add(set)` may get HitMask
  /// sets instead. With several lanes, each calls `sink.reserve(count)` first.
  template <class Sink>
  PLESIO_INLINE void run(Sink& sink) {
    if (!Plain && row() < sorted_.rules.first_row) return;
    RunFinder<Real, Plain, Filter>(sorted_, task_, filter_)
        .run([&](std::int32_t begin, std::int32_t end, const Probe<Real>& probe, Real /*reach*/) {
          search_run(begin, end, probe, sink);
        });
    if constexpr (OnHost) test_queued(sink);
  }

  /// Calls `visit(j, image)` for each pair.
  template <class Visit>
  PLESIO_INLINE void for_each(const Visit& visit) {
    const EachPair<Visit> sink{visit};
    run(sink);
  }

  /// One step of `run`, for a caller that finds the runs itself.
  template <class Sink>
  PLESIO_INLINE void search_run(std::int32_t begin, std::int32_t end, const Probe<Real>& probe,
                                Sink& sink) {
    if constexpr (OnHost) {
      const Vector3<Real>& from = probe.position;
      queue_.runs[queue_.size++] = {begin, end, from.x, from.y, from.z, probe.band, probe.image};
      if (queue_.size == RunQueue::capacity) test_queued(sink);
    } else if constexpr (Plain && Lanes == 1) {
      test_run(begin, end, probe, sink);
    } else {
      filter_run(begin, end, probe, sink);
    }
  }

 private:
  template <class Visit>
  struct EachPair {
    PLESIO_INLINE void take(const Batch& batch, Image image) const {
      PLESIO_UNROLL
      for (int k = 0; k < Batch::size; ++k) {
        if (batch.is_pair[k]) visit(batch.index[k], image);
      }
    }

    const Visit& visit;
  };

  struct Run {
    std::int32_t begin, end;
    Real x, y, z, band;
    Image image;
  };

  /// A CPU first finds many runs and then tests them. It cannot predict where a run ends, and
  /// would otherwise wait out the whole search for the next one each time.
  struct RunQueue {
    static constexpr int capacity = 32;
    Run runs[capacity];
    int size = 0;
  };

  struct NoQueue {};

  template <class Sink>
  PLESIO_INLINE void test_queued(Sink& sink) {
    for (int k = 0; k < queue_.size; ++k) {
      const Run& run = queue_.runs[k];
      test_run(run.begin, run.end, {{run.x, run.y, run.z}, run.image, run.band}, sink);
    }
    queue_.size = 0;
  }

  template <class Sink>
  PLESIO_INLINE void test_run(std::int32_t begin, std::int32_t end, const Probe<Real>& probe,
                              Sink& sink) {
    const IndexRange dropped = filter_.dropped_in(probe.image);
    PLESIO_UNROLL_BY(1)
    for (int left = end - begin; left > 0; left -= Batch::size) {
      sink.take(filter_.test(sorted_.sites, end - left, left, probe, dropped), probe.image);
    }
  }

  template <class Sink>
  PLESIO_INLINE void filter_run(std::int32_t begin, std::int32_t end, const Probe<Real>& probe,
                                Sink& sink) {
    PLESIO_UNROLL_BY(1)
    for (int left = end - begin; left > 0; left -= Lanes * HitMask::most) {
      const int share = left < Lanes * HitMask::most ? (left + Lanes - 1) / Lanes : HitMask::most;
      const int before = Lanes == 1 ? 0 : task_.lane * share;
      const int own = before < left ? left - before : 0;
      HitMask pairs = filter_.hits(end - own, own < share ? own : share, probe);
      if constexpr (AddsSets<Sink>) {
        sink.add(pairs);
      } else {
        if constexpr (Lanes > 1) sink.reserve(pairs.count());
        PLESIO_UNROLL_BY(1)
        while (pairs.bits != 0) sink.take(next_batch(pairs), probe.image);
      }
    }
  }

  PLESIO_INLINE Batch next_batch(HitMask& pairs) const {
    Batch batch;
    PLESIO_UNROLL
    for (int k = 0; k < Batch::size; ++k) {
      batch.is_pair[k] = pairs.bits != 0;
      const std::int32_t place = pairs.pop();
      batch.index[k] = batch.is_pair[k] ? sorted_.sites.index_at(place) : 0;
    }
    return batch;
  }

  const SortedParticles<Real>& sorted_;
  Task task_;
  Filter filter_;
  std::conditional_t<OnHost, RunQueue, NoQueue> queue_;
};

}  // namespace plesio::detail::pairs
