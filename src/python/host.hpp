// Kokkos's host space, for files that include no Kokkos header and so never go through nvcc.
#pragma once

#include <functional>

#include "runtime/devices.hpp"
#include "runtime/stop_flag.hpp"

namespace Kokkos {  // NOLINT(readability-identifier-naming)
class PLESIO_HOST_SPACE;
}

namespace plesio::python {

using HostDevice = detail::PortableDevice<Kokkos::PLESIO_HOST_SPACE>;

/// Starts Kokkos unless somebody has, and calls `body` with one device under its two types.
void with_host(const char* call, detail::StopFlag stop,
               const std::function<void(const HostDevice&, const detail::Device&)>& body);

bool kokkos_has_gpu();

/// For a forked child, which has none of its parent's threads.
void use_one_thread();

/// Ends Kokkos if `with_host` started it.
void stop_kokkos();

}  // namespace plesio::python
