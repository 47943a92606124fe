#include "tool/info_command.hpp"

#include "tool/device.hpp"
#include "tool/report.hpp"

namespace plesio::tool {

void run(const InfoCommand& /*command*/) {
  const Device device;
  const DeviceInfo& info = device.info();
  report("plesio", info.plesio_version);
  report("kokkos", info.kokkos_version);
  report("execution space", info.execution_space);
  report("host space", info.host_space, ", ", io::counted(info.host_threads, "thread"));
  report("device", info.capabilities.device);
  report("native path", info.capabilities.native ? "available" : "not available");
  report("cpu vectors", info.capabilities.vector_instructions);
}

}  // namespace plesio::tool
