// For a Kokkos with a GPU. CMake compiles it once for each PLESIO_PACKETS.
#include "runtime/portable/lanes.hpp"
#include "tree/packets/launch.hpp"

namespace plesio::detail {

using Gpu = PortableDevice<Kokkos::DefaultExecutionSpace>;

template void PLESIO_PACKETS(const Gpu&, const KernelArguments<float>&);
template void PLESIO_PACKETS(const Gpu&, const KernelArguments<double>&);

}  // namespace plesio::detail
