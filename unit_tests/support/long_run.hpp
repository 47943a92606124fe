// Many random cases, each on one path. A pool of threads makes the problems, answers them by brute
// force and compares, so that the main thread only has to call Plesio.
#pragma once

#include <gtest/gtest.h>
#include <functional>
#include <string>

namespace plesio::test {

/// The work on one seed. A case is one call whose result is compared with brute force.
class Trial {
 public:
  virtual ~Trial() = default;

  virtual int seed() const = 0;

  /// Has the main thread do `work`, and waits. No View may outlive it: see arena.hpp.
  virtual void on_main_thread(const std::function<void()>& work) = 0;

  /// Within such work: does `call`, so that a failure, an exception or a crash names the path.
  virtual void on_path(const std::string& path, const std::function<void()>& call) = 0;

  /// Counts cases that were compared. `fault` is empty if they were right.
  virtual void record(const std::string& path, const std::string& fault, int cases = 1) = 0;

  void record(const std::string& path, const testing::AssertionResult& result) {
    record(path, result ? std::string() : std::string("wrong: ") + result.message());
  }
};

/// Calls `examine` on the pool for each seed, and prints how many cases each path took. It skips
/// the test unless PLESIO_LONG_RUN is set.
void long_run(const std::function<void(Trial&)>& examine);

}  // namespace plesio::test
