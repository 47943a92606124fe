// The threads of a host device, and how work is shared out among them.
#pragma once

#include <atomic>
#include <functional>

#include <plesio/detail/numeric.hpp>
#include "runtime/stop_flag.hpp"

namespace plesio::detail {

/// By default those of the caller's execution space. See UseThreads.
class Threads {
 public:
  using Task = std::function<void(int worker, int64_t task)>;

  Threads() = default;
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  virtual ~Threads() = default;

  virtual int count() const = 0;

  /// The nanoseconds of work that are worth a task: taking one is a cache miss that all share.
  virtual double grain() const { return 4e3; }

  /// Hands each of `tasks` to whichever of `workers` threads is free, and waits for them all.
  virtual void run(int workers, int64_t tasks, const Task& task) const = 0;
};

/// What `Threads::run` hands out. Worker w starts with task w, whose data it may still have cached.
class TaskQueue {
 public:
  TaskQueue(int workers, int64_t tasks, const Threads::Task& task)
      : tasks_(tasks), task_(task), next_(workers) {}

  /// Call it once for each worker.
  void work(int worker);

 private:
  int64_t tasks_;
  const Threads::Task& task_;
  alignas(64) std::atomic<int64_t> next_;
};

/// While it lives, the calling thread's calls on a host run on these threads.
class UseThreads {
 public:
  explicit UseThreads(const Threads& threads);
  UseThreads(const UseThreads&) = delete;
  UseThreads& operator=(const UseThreads&) = delete;
  ~UseThreads();

  /// Null outside of any.
  static const Threads* current();

 private:
  const Threads* previous_;
};

/// What the caller of a loop knows about it.
struct Load {
  /// Of all items on one thread, roughly. Without it, the loop times its first items.
  double nanoseconds = 0;
  /// Workers are numbered below this.
  int64_t most_workers = largest<int>;
};

/// A loop that wakes other threads only if it is long enough to gain from them.
class HostLoop {
 public:
  using Piece = std::function<void(int worker, int64_t first, int64_t end)>;

  HostLoop(const Threads& threads, StopFlag stop) : threads_(threads), stop_(stop) {}

  int threads() const { return threads_.count(); }
  StopFlag stop_flag() const { return stop_; }

  /// Covers the items below `count` with pieces. Throws Stopped if the flag is set.
  void operator()(int64_t count, const Piece& piece, const Load& load = {}) const;

 private:
  void share(int64_t first, int64_t end, double nanoseconds_each, int workers,
             const Piece& piece) const;

  const Threads& threads_;
  StopFlag stop_;
};

}  // namespace plesio::detail
