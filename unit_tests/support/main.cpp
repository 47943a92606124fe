// Starts Kokkos for a test executable, and answers runtime.hpp.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>
#include <atomic>

#include <plesio/capabilities.hpp>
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

}  // namespace

std::vector<Backend> backends() {
  if (capabilities(Space()).native) return {Backend::portable, Backend::native};
  return {Backend::portable};
}

bool on_device() {
  return !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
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
  return RUN_ALL_TESTS();
}
