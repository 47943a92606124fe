#include "runtime/openmp_threads.hpp"

#include <omp.h>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace plesio::detail {
namespace {

/// Zero if it holds no count. Of a list, the first counts.
int threads_in_environment() {
  const char* text = std::getenv("OMP_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr
             ? 0
             : static_cast<int>(clamp<long>(std::strtol(text, nullptr, 10), 0, most_threads));
}

/// A container may see all cores of its machine, and get the time of only a few.
int cores_in_quota() {
  std::ifstream groups("/proc/self/cgroup");
  std::string line;
  while (std::getline(groups, line) && !line.starts_with("0::")) line.clear();
  int64_t cores = most_threads;
  std::filesystem::path group = "/sys/fs";
  for (const auto& part : std::filesystem::path("cgroup" + line.erase(0, 3))) {
    group /= part;
    if (int64_t quota = 0, period = 0; std::ifstream(group / "cpu.max") >> quota >> period) {
      cores = smaller(cores, divide_up(quota, period));
    }
  }
  return static_cast<int>(cores);
}

/// OpenMP's limit for as long as nobody sets it.
int untouched_limit() noexcept {
  const int from_environment = threads_in_environment();
  const bool is_all = from_environment == 0 || omp_get_max_threads() == omp_get_num_procs();
  return is_all ? omp_get_num_procs() : from_environment;
}

const int first_limit = untouched_limit();

}  // namespace

int wanted_threads(int chosen) {
  if (const int limit = omp_get_max_threads(); limit != first_limit) {
    return smaller(limit, chosen != 0 ? chosen : most_threads);
  }
  if (chosen != 0) return chosen;
  if (const int count = threads_in_environment(); count != 0) return count;
  static const int quota = cores_in_quota();
  return smaller(omp_get_num_procs(), quota);
}

void with_openmp_limit(int threads, const std::function<void()>& body) {
  struct Restorer {
    ~Restorer() { omp_set_num_threads(limit); }
    int limit;
  };
  const Restorer restorer{omp_get_max_threads()};
  omp_set_num_threads(threads);
  body();
}

void release_openmp_threads() {
  omp_pause_resource_all(omp_pause_soft);
}

bool is_forked_process() noexcept {
  constexpr unsigned forked_without_exec = 0x40;  // Among Linux's flags, the ninth field.
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line, '\0');
  std::istringstream fields(line.erase(0, line.rfind(')') + 1));  // The second is any name.
  for (int field = 3; field < 9; ++field) fields >> line;
  unsigned flags = 0;
  return fields >> flags && (flags & forked_without_exec) != 0;
}

void OpenMpThreads::run(int workers, int64_t tasks, const Task& task) const {
  TaskQueue queue(workers, tasks, task);
  // Always all of them: GNU's OpenMP ends the threads that a team leaves out.
#pragma omp parallel num_threads(count_) default(none) shared(queue, workers)
  for (int worker = omp_get_thread_num(); worker < workers; worker += omp_get_num_threads()) {
    queue.work(worker);
  }
}

}  // namespace plesio::detail
