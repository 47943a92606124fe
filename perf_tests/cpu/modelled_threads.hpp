// How a call would spread over more threads than the machine has.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "runtime/threads.hpp"

namespace plesio::perf {

/// One thread runs and times every task, and books it to the worker that would be free first. That
/// shows what is serial and what is uneven, but not the cost of waking threads or sharing memory.
class ModelledThreads final : public detail::Threads {
 public:
  /// In milliseconds.
  struct Account {
    double total = 0;
    double shared = 0;   // In tasks.
    double busiest = 0;  // The longest share of each loop, summed over the loops.
  };

  explicit ModelledThreads(int count) : count_(count) {}

  int count() const override { return count_; }

  void run(int workers, std::int64_t tasks, const Task& task) const override {
    std::vector<double> busy(workers);
    for (std::int64_t i = 0; i < tasks; ++i) {
      const auto worker = std::ranges::min_element(busy);
      const Clock::time_point start = Clock::now();
      task(static_cast<int>(worker - busy.begin()), i);
      const double time = since(start);
      *worker += time;
      account_.shared += time;
    }
    account_.busiest += std::ranges::max(busy);
  }

  /// Returns the account since the last time, and opens a new one.
  Account close_account() {
    account_.total = since(opened_);
    opened_ = Clock::now();
    return std::exchange(account_, {});
  }

 private:
  using Clock = std::chrono::steady_clock;

  static double since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }

  int count_;
  Clock::time_point opened_ = Clock::now();
  mutable Account account_;
};

}  // namespace plesio::perf
