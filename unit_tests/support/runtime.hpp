// What tests can ask of Kokkos without including it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <plesio/options.hpp>

namespace plesio::test {

/// The back ends that the default execution space has, without `automatic`.
std::vector<Backend> backends();

/// Whether the default execution space is a GPU or another device with memory of its own.
bool on_device();

/// Whether it is a device without native kernels.
inline bool on_portable_gpu() {
  return on_device() && backends().back() == Backend::portable;
}

/// Whether any thread may use the default execution space. Kokkos::Threads serves only the first.
bool takes_calls_from_any_thread();

/// The number of Kokkos allocations, in any memory space, that `work` makes.
std::int64_t allocations_in(const std::function<void()>& work);

}  // namespace plesio::test
