// The threads of Python and the program, whatever Kokkos they were built with.
#pragma once

#include "runtime/threads.hpp"

namespace plesio::detail {

inline constexpr int most_threads = 4096;

/// How many threads a call should use now. The default is OMP_NUM_THREADS, or else the cores that
/// the process may use, and `chosen` takes its place unless it is zero. Once OpenMP's limit has
/// been changed, as threadpoolctl and PyTorch do, it replaces the default and caps `chosen`.
///
/// It reads the environment, which no other thread may change meanwhile.
int wanted_threads(int chosen);

/// For starting and ending Kokkos, which would start all of OpenMP's threads and set their limit.
void with_openmp_limit(int threads, const std::function<void()>& body);

/// Call it before a fork. Otherwise the child's OpenMP, which other libraries share, would wait
/// forever for the calling thread's team.
void release_openmp_threads();

/// Whether the process has been forked, and has loaded no program since.
bool is_forked_process() noexcept;

class OpenMpThreads final : public Threads {
 public:
  explicit OpenMpThreads(int count) : count_(count) {}

  int count() const override { return count_; }
  void run(int workers, int64_t tasks, const Task& task) const override;

 private:
  int count_;
};

}  // namespace plesio::detail
