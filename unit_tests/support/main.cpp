// Starts Kokkos for a test executable, and answers runtime.hpp and arena.hpp.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>
#include <array>
#include <atomic>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string_view>

#include <plesio/capabilities.hpp>
#include "runtime/cuda/shared_bytes_cap.hpp"
#include "runtime/simd/instruction_sets.hpp"
#include "support/arena.hpp"
#include "support/eager_threads.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

std::atomic<std::int64_t> allocations = 0;

void count_allocation(Kokkos_Profiling_SpaceHandle /*space*/, const char* /*label*/,
                      const void* /*memory*/, std::uint64_t bytes) {
  // Kokkos reports an allocation of no bytes for each launch of teams on CUDA.
  if (bytes != 0) ++allocations;
}

struct CountingAllocations {
  CountingAllocations() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(count_allocation);
  }
  CountingAllocations(const CountingAllocations&) = delete;
  CountingAllocations& operator=(const CountingAllocations&) = delete;
  ~CountingAllocations() { Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr); }
};

/// Repeats the tests for each instruction set that the processor has, the widest on three threads.
class EachCpuPath : public testing::EmptyTestEventListener {
 public:
  EachCpuPath() { GTEST_FLAG_SET(repeat, static_cast<int>(sets_.size())); }

  void OnTestIterationStart(const testing::UnitTest& /*tests*/, int iteration) override {
    detail::use_instruction_set(sets_.at(iteration));
    if (iteration == 0) use_.emplace(threads_);
    std::cout << "With the instruction set " << detail::instruction_set() << '\n';
  }

  void OnTestIterationEnd(const testing::UnitTest& /*tests*/, int /*iteration*/) override {
    use_.reset();
  }

 private:
  std::vector<std::string> sets_ = detail::instruction_sets();
  EagerThreads threads_{3};
  std::optional<detail::UseThreads> use_;
};

/// Repeats the tests with the shared memory that a block has at compute capability 7.5, 8.6 and
/// 8.0. That leaves the tensor filter one, two and three stages.
class EachSmallerGpu : public testing::EmptyTestEventListener {
 public:
  EachSmallerGpu() { GTEST_FLAG_SET(repeat, static_cast<int>(kibibytes.size())); }

  void OnTestIterationStart(const testing::UnitTest& /*tests*/, int iteration) override {
    detail::shared_bytes_cap = kibibytes.at(iteration) << 10;
    std::cout << "With " << kibibytes.at(iteration) << " KiB of shared memory\n";
  }

 private:
  static constexpr std::array<std::size_t, 3> kibibytes = {64, 99, 163};
};

class KokkosArena final : public Arena {
 public:
  void* take(std::size_t bytes) override {
    const std::size_t begin = used_;
    const std::size_t end = begin + (bytes / alignment + 1) * alignment;
    if (end > block_.size()) throw std::length_error("the tests' arena is full");
    used_ = end;
    return block_.data() + begin;
  }

  void clear() override { used_ = 0; }

  void upload(void* to, const void* from, std::size_t bytes) override {
    copy<Memory, Kokkos::HostSpace>(to, from, bytes);
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    copy<Kokkos::HostSpace, Memory>(to, from, bytes);
  }

  void spoil(void* memory, std::size_t bytes) override {
    // Negative as an integer, a float and a double.
    Kokkos::deep_copy(exec_,
                      Flat<std::uint32_t, Memory>(static_cast<std::uint32_t*>(memory), bytes / 4),
                      0xC7C7C7C7U);
  }

 private:
  static constexpr std::size_t alignment = 256;

  template <class To, class From>
  void copy(void* to, const void* from, std::size_t bytes) const {
    Kokkos::deep_copy(exec_, Flat<char, To>(static_cast<char*>(to), bytes),
                      Flat<const char, From>(static_cast<const char*>(from), bytes));
    exec_.fence();
  }

  Space exec_;
  RowMajor<char*> block_{Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("arena")),
                         std::size_t{1} << 30};
  std::size_t used_ = 0;
};

}  // namespace

std::unique_ptr<Arena> make_arena() {
  return std::make_unique<KokkosArena>();
}

std::vector<Backend> backends() {
  if (capabilities(Space()).native) return {Backend::portable, Backend::native};
  return {Backend::portable};
}

bool on_device() {
  return !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
}

bool takes_calls_from_any_thread() {
  return std::string_view(Space::name()) != "Threads";
}

std::int64_t allocations_in(const std::function<void()>& work) {
  const CountingAllocations counting;
  allocations = 0;
  work();
  return allocations;
}

}  // namespace plesio::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string_view mode = argc > 1 ? argv[1] : "";
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (mode == "--each-cpu-path") listeners.Append(new plesio::test::EachCpuPath);
  if (mode == "--each-smaller-gpu") listeners.Append(new plesio::test::EachSmallerGpu);
  return RUN_ALL_TESTS();
}
