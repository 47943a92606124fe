#pragma once

#include "core/errors.hpp"
#include "core/scratch.hpp"
#include "points/periodic/image_job.hpp"
#include "points/pipeline.hpp"
#include "points/tuning.hpp"

namespace plesio::detail {

struct ClearShifts {
  PLESIO_INLINE void operator()(int64_t item) const {
    shifts.set(static_cast<int32_t>(item / k), static_cast<int32_t>(item % k), Shift{});
  }

  Table<Shift, Shift> shifts;
  int64_t k;
};

template <class Device>
void clear_shifts(const Device& device, const Array& shifts, int64_t queries, int64_t k) {
  if (!shifts.given()) return;
  if (is_packed(shifts)) return device.clear(shifts.data, sizeof(Shift) * queries * k);
  device.for_each("plesio::clear_shifts", queries * k, ClearShifts{{shifts, true}, k});
}

/// The steps that a cell adds to a search. Constructing it takes all of its memory.
template <class Device, class Scalar>
class ImagePass {
 public:
  ImagePass(const Device& device, Scratch& scratch, const StoredPoints<Scalar>& index,
            const Problem& problem, int32_t* status)
      : device_(device),
        throws_(Device::is_host || scratch.may_wait() ||
                problem.request.question == Question::radius_search),
        job_{.tree = index.tree,
             .periodicity = index.periodicity,
             .k = static_cast<uint32_t>(problem.request.k),
             .status = throws_ ? nullptr : status} {
    const int32_t queries = problem.queries.rows;
    const size_t spill_bytes = job_.spills() ? job_.list_bytes() : 0;
    job_.spill.workers = spill_workers(device.traits(), queries, spill_bytes);
    scratch.carve([&](Carver& carver) {
      job_.looks = carver.take<SecondLook>(queries);
      job_.counts = carver.take<ImageCounts>(1);
      job_.spill.memory =
          carver.take<std::byte>(job_.spill.workers * static_cast<int64_t>(spill_bytes));
    });
  }

  /// Finds the queries that need a second look, after `search` has run.
  void choose_queries(const Search<Scalar>& search, const Point<Scalar>* order) {
    job_.search = search;
    job_.search.finished = nullptr;
    device_.clear(job_.counts, sizeof(ImageCounts));
    device_.for_each("plesio::choose_queries", search.queries.rows,
                     ChooseQueries<Scalar, typename Device::Atomics>{job_, order});
  }

  void amend_rows(const Array& shifts) {
    job_.shifts = Table<Shift, Shift>(shifts, true);
    run();
  }

  void count_matches() const { run(); }

  void list_matches(const MatchArrays<Scalar>& matches) {
    job_.search.lists.indices = matches.indices;
    job_.list_shifts = matches.shifts;
    job_.list_distances = matches.squared_distances;
    run();
  }

 private:
  void run() const {
    if (job_.search.queries.rows == 0) return;
    search_images(device_, job_);
    if (throws_ && device_.read(job_.counts).refused != 0) {
      fail(device_.traits().call, too_many_images_cause);
    }
  }

  const Device& device_;
  bool throws_;
  ImageJob<Scalar> job_;
};

}  // namespace plesio::detail
