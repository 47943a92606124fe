// The bridge from tests without Kokkos to Plesio's public calls.
#pragma once

#include <cstddef>
#include <memory>

#include "points/harness/paths.hpp"
#include "points/harness/problem.hpp"

namespace plesio::test {

/// Holds one problem's Views, one workspace, and the indices that paths have asked for.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Searches into results that hold rubbish, so that an entry left unwritten shows.
  virtual Answer answer(const Question& question, const Path& path) = 0;

  /// The same for `farthest_points`.
  virtual Answer sample(const Sampling& sampling, const Path& path) = 0;

  /// Calls `plesio::check_status` on the results of all searches so far.
  virtual void check_status() = 0;

  /// The choices that the last search reported.
  virtual Plan plan() const = 0;

  virtual std::size_t workspace_bytes() const = 0;
  virtual std::size_t index_bytes() const = 0;
};

/// On the default execution space.
std::unique_ptr<Runner> make_runner(const Problem& problem);

/// On the default host execution space.
std::unique_ptr<Runner> make_host_runner(const Problem& problem);

}  // namespace plesio::test
