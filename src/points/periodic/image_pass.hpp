#pragma once

#include "points/audit.hpp"
#include "points/periodic/image_job.hpp"
#include "points/pipeline.hpp"
#include "points/tuning.hpp"

namespace plesio::detail {

/// The steps that a cell adds to a search. Constructing it takes all of its memory.
template <class Device, class Scalar>
class ImagePass {
 public:
  ImagePass(const Device& device, Scratch& scratch, const StoredPoints<Scalar>& index,
            const Problem& problem, const Audit<Device>& audit)
      : device_(device),
        throws_(audit.waits()),
        job_{.tree = index.tree,
             .periodicity = index.periodicity,
             .k = static_cast<uint32_t>(problem.request.k),
             .marks = audit.marks()} {
    job_.sets_near_apart = device.traits().backend == Backend::native &&
                           problem.request.question != Question::radius_search &&
                           job_.k <= job_.most_near_columns;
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

  void amend_rows() const { run(); }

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
      fail(device_.traits().call, cause_of(too_many_images));
    }
  }

  const Device& device_;
  bool throws_;
  ImageJob<Scalar> job_;
};

}  // namespace plesio::detail
