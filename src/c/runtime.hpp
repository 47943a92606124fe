// The life of Kokkos under a C program, and of the objects that hold its memory.
#pragma once

#include <Kokkos_Core.hpp>

namespace plesio::c {

using HostSpace = Kokkos::DefaultHostExecutionSpace;
using DeviceSpace = Kokkos::DefaultExecutionSpace;

/// Throws BadState unless Kokkos runs.
void require_initialized(const char* call);

/// `plesio_finalize` refuses while one of these lives.
class Counted {
 public:
  Counted();
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted();
};

/// Once the program has ended its own Kokkos, freeing that one's memory would abort it.
template <class Object>
void destroy(Object* object) {
  if (Kokkos::is_initialized()) delete object;
}

/// False if the pointer is known to be out of reach of the GPU, or of the host.
bool is_reachable(const void* pointer, bool from_device);

}  // namespace plesio::c
