#include "tool/device.hpp"

#include <Kokkos_Core.hpp>

#include "runtime/openmp_threads.hpp"

namespace plesio::tool {
namespace {

using Execution = Kokkos::DefaultExecutionSpace;
using HostExecution = Kokkos::DefaultHostExecutionSpace;

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + '.' + std::to_string(KOKKOS_VERSION / 100 % 100) +
         '.' + std::to_string(KOKKOS_VERSION % 100);
}

}  // namespace

Device::Device() {
  detail::with_openmp_limit(detail::UseThreads::current()->count(), [] { Kokkos::initialize(); });
  info_ = {.plesio_version = version(),
           .kokkos_version = kokkos_version(),
           .execution_space = Execution::name(),
           .host_space = HostExecution::name(),
           .host_threads = detail::UseThreads::current()->count(),
           .capabilities = capabilities(Execution())};
}

Device::~Device() {
  Kokkos::finalize();
}

}  // namespace plesio::tool
