#include "support/long_run.hpp"

#include <unistd.h>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <deque>
#include <future>
#include <limits>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/arena.hpp"
#include "support/environment.hpp"

namespace plesio::test {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int usual_seeds = 1000;
constexpr std::size_t most_faults = 10;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Kokkos aborts on a device's error, and a call may never end, so the latest call is kept where a
/// signal's handler can print it.
char latest_call[256] = "";

void name_latest_call(int signal) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, latest_call, std::strlen(latest_call));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

struct Tally {
  long long cases = 0;
  double seconds = 0;  ///< Of the main thread.
};

/// What the threads share. `mutex` guards all that is not atomic.
struct Shared {
  std::mutex mutex;
  std::condition_variable has_news;
  std::deque<std::packaged_task<void()>> jobs;
  int working = 0;
  std::map<std::string, Tally> paths;
  std::vector<std::string> faults;
  double pool_seconds = 0;
  std::atomic<int> seeds = 0;
  std::atomic<bool> stops = false;
};

class PooledTrial final : public Trial {
 public:
  PooledTrial(Shared& shared, int seed) : shared_(shared), seed_(seed) {}

  void run(const std::function<void(Trial&)>& examine) {
    const Clock::time_point start = Clock::now();
    try {
      examine(*this);
      if (cases_ == 0) fail("nothing was compared");
    } catch (const std::exception& error) {
      fail(error.what());
    }
    const std::scoped_lock lock(shared_.mutex);
    shared_.pool_seconds += seconds_since(start) - waited_;
  }

  int seed() const override { return seed_; }

  void on_main_thread(const std::function<void()>& work) override {
    const Clock::time_point start = Clock::now();
    std::future<void> done;
    {
      const std::scoped_lock lock(shared_.mutex);
      done = shared_.jobs.emplace_back(work).get_future();
    }
    shared_.has_news.notify_one();
    done.get();
    waited_ += seconds_since(start);
  }

  void on_path(const std::string& path, const std::function<void()>& call) override {
    std::snprintf(latest_call, sizeof latest_call, "seed %d, %s\n", seed_, path.c_str());
    const testing::ScopedTrace trace(__FILE__, __LINE__, latest_call);
    const Clock::time_point start = Clock::now();
    try {
      call();
    } catch (const std::exception& error) {
      throw std::runtime_error(path + ": " + error.what());
    }
    const std::scoped_lock lock(shared_.mutex);
    shared_.paths[path].seconds += seconds_since(start);
  }

  void record(const std::string& path, const std::string& fault, int cases) override {
    if (!fault.empty()) fail(path + ": " + fault);
    cases_ += cases;
    const std::scoped_lock lock(shared_.mutex);
    shared_.paths[path].cases += cases;
  }

 private:
  void fail(const std::string& fault) {
    const std::scoped_lock lock(shared_.mutex);
    shared_.faults.push_back("seed " + std::to_string(seed_) + ", " + fault);
    if (shared_.faults.size() >= most_faults) shared_.stops = true;
  }

  Shared& shared_;
  int seed_;
  int cases_ = 0;
  double waited_ = 0;
};

/// Does the pool's jobs until its last thread has left. Returns the seconds that they took.
double serve(Shared& shared, Arena& arena) {
  double busy = 0;
  while (true) {
    std::unique_lock lock(shared.mutex);
    shared.has_news.wait(lock, [&] { return !shared.jobs.empty() || shared.working == 0; });
    if (shared.jobs.empty()) return busy;
    std::packaged_task<void()> job = std::move(shared.jobs.front());
    shared.jobs.pop_front();
    lock.unlock();

    const Clock::time_point start = Clock::now();
    job();
    arena.clear();
    busy += seconds_since(start);
    if (testing::Test::HasFailure()) shared.stops = true;
  }
}

void report(const Shared& shared, double seconds, double busy) {
  for (const std::string& fault : shared.faults) ADD_FAILURE() << fault;
  long long cases = 0;
  const auto milliseconds_each = [](double total, long long count) {
    return count == 0 ? 0 : 1e3 * total / static_cast<double>(count);
  };
  for (const auto& [path, tally] : shared.paths) {
    std::printf("%10lld cases, %7.3f ms each: %s\n", tally.cases,
                milliseconds_each(tally.seconds, tally.cases), path.c_str());
    cases += tally.cases;
  }
  std::printf(
      "Compared %lld cases of %d seeds from %d in %.1f s. Each took %.3f ms on the main thread and "
      "%.3f ms on the pool.\n",
      cases, shared.seeds.load(), first_seed(), seconds, milliseconds_each(busy, cases),
      milliseconds_each(shared.pool_seconds, cases));
  testing::Test::RecordProperty("cases", std::to_string(cases));
  testing::Test::RecordProperty("seeds", shared.seeds);
}

}  // namespace

void long_run(const std::function<void(Trial&)>& examine) {
  const int threads = long_run_threads();
  if (threads <= 0) GTEST_SKIP() << "PLESIO_LONG_RUN is not set";
  const std::optional<double> limit = long_run_seconds();
  const int first = first_seed();
  const int seeds = random_cases(limit ? std::numeric_limits<int>::max() - first : usual_seeds);

  const std::unique_ptr<Arena> arena = make_arena();
  Shared shared;
  shared.working = threads;
  const Clock::time_point start = Clock::now();
  const auto work = [&] {
    for (int taken = 0; taken < seeds && !shared.stops;) {
      if (limit && seconds_since(start) >= *limit) break;
      if (!shared.seeds.compare_exchange_weak(taken, taken + 1)) continue;
      PooledTrial(shared, first + taken).run(examine);
    }
    const std::scoped_lock lock(shared.mutex);
    --shared.working;
    shared.has_news.notify_one();
  };

  current_arena = arena.get();
  std::map<int, void (*)(int)> handlers;
  for (const int signal : {SIGABRT, SIGINT, SIGSEGV, SIGTERM})
    handlers[signal] = std::signal(signal, name_latest_call);
  std::vector<std::thread> pool;
  for (int i = 0; i < threads; ++i) pool.emplace_back(work);
  const double busy = serve(shared, *arena);
  for (std::thread& thread : pool) thread.join();
  for (const auto& [signal, handler] : handlers) std::signal(signal, handler);
  current_arena = nullptr;
  report(shared, seconds_since(start), busy);
}

}  // namespace plesio::test
