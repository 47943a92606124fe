#pragma once

#include <atomic>

#include "runtime/openmp_threads.hpp"

namespace plesio::test {

/// Threads that share out even the smallest loop, and count the loops.
class EagerThreads final : public detail::Threads {
 public:
  explicit EagerThreads(int count, double grain = 0) : threads_(count), grain_(grain) {}

  int count() const override { return threads_.count(); }
  double grain() const override { return grain_; }
  int runs() const { return runs_; }

  void run(int workers, std::int64_t tasks, const Task& task) const override {
    ++runs_;
    threads_.run(workers, tasks, task);
  }

 private:
  detail::OpenMpThreads threads_;
  double grain_;
  mutable std::atomic<int> runs_ = 0;
};

}  // namespace plesio::test
