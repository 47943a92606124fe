// For a Kokkos with a GPU. CMake compiles it once for each PLESIO_K.
#include "runtime/portable/lanes.hpp"
#include "tree/packets/launch.hpp"

namespace plesio::detail {

using Gpu = PortableDevice<Kokkos::DefaultExecutionSpace>;

template void search_in_registers<PLESIO_K>(const Gpu&, const KernelArguments<float>&);
template void search_in_registers<PLESIO_K>(const Gpu&, const KernelArguments<double>&);

}  // namespace plesio::detail
