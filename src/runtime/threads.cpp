#include "runtime/threads.hpp"

#include <chrono>
#include <utility>

#include <plesio/detail/subnormals.hpp>

namespace plesio::detail {
namespace {

constexpr double longest_piece = 5e6;  // In nanoseconds, for Ctrl-C.

/// The last piece leaves the others waiting, so it must be a small part of a thread's share.
constexpr int64_t pieces_per_worker = 64;

/// Several times what it takes to wake that many threads, and to wait for them.
double worth_sharing(const Threads& threads) {
  return threads.grain() * (8 + threads.count() / 8.0);
}

thread_local const Threads* threads_in_use = nullptr;

}  // namespace

void TaskQueue::work(int worker) {
  const KeepSubnormals mode;
  for (int64_t task = worker; task < tasks_; task = next_.fetch_add(1, std::memory_order_relaxed)) {
    task_(worker, task);
  }
}

UseThreads::UseThreads(const Threads& threads)
    : previous_(std::exchange(threads_in_use, &threads)) {}

UseThreads::~UseThreads() {
  threads_in_use = previous_;
}

const Threads* UseThreads::current() {
  return threads_in_use;
}

void HostLoop::operator()(int64_t count, const Piece& piece, const Load& load) const {
  using Clock = std::chrono::steady_clock;
  if (count <= 0) return;
  const auto workers = static_cast<int>(smaller<int64_t>(threads(), load.most_workers));
  const double enough = worth_sharing(threads_);
  const bool is_known = load.nanoseconds > 0;
  if (count == 1 || (workers == 1 && !stop_.exists()) || (is_known && load.nanoseconds < enough)) {
    piece(0, 0, count);
    return stop_.throw_if_set();
  }
  if (is_known)
    return share(0, count, load.nanoseconds / static_cast<double>(count), workers, piece);

  const Clock::time_point start = Clock::now();
  for (int64_t done = 0; done < count;) {
    const int64_t end = smaller(count, done + smaller(3 * done + 1, divide_up(count, 8)));
    piece(0, std::exchange(done, end), end);
    stop_.throw_if_set();
    const double elapsed = std::chrono::duration<double, std::nano>(Clock::now() - start).count();
    const double each = (elapsed + 1) / static_cast<double>(done);
    const bool is_reliable = elapsed >= 2 * threads_.grain();  // Less times mostly cache misses.
    if (is_reliable && each * static_cast<double>(count - done) >= enough) {
      return share(done, count, each, workers, piece);
    }
  }
}

void HostLoop::share(int64_t first, int64_t end, double nanoseconds_each, int workers,
                     const Piece& piece) const {
  const double even = static_cast<double>(end - first) / (workers * double{pieces_per_worker});
  const double time = clamp(even * nanoseconds_each, threads_.grain(), longest_piece);
  const auto size = larger<int64_t>(static_cast<int64_t>(time / nanoseconds_each), 1);
  const int64_t pieces = divide_up(end - first, size);
  const auto run = [&](int worker, int64_t task) {
    const int64_t begin = first + task * size;
    if (!stop_.is_set()) piece(worker, begin, smaller(begin + size, end));
  };
  if (workers == 1 || pieces == 1) {
    for (int64_t task = 0; task < pieces; ++task) run(0, task);
  } else {
    threads_.run(static_cast<int>(smaller<int64_t>(workers, pieces)), pieces, std::cref(run));
  }
  stop_.throw_if_set();
}

}  // namespace plesio::detail
