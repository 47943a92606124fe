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
void with_host(const char* call, detail::StopFlag stop, int threads,
               const std::function<void(const HostDevice&, const detail::Device&)>& body);

bool kokkos_has_gpu();

/// These two need the GIL. Zero chooses the default.
int host_threads();
void choose_threads(int count);

/// A forked child is one worker of many, so it uses one thread until it chooses more.
void note_fork();

/// Ends Kokkos if `with_host` started it.
void stop_kokkos();

}  // namespace plesio::python
