// Starts Kokkos, for the parts of the program that include none of its headers.
#pragma once

#include <string>

#include <plesio/capabilities.hpp>

#include "tool/search.hpp"
#include "tool/stopwatch.hpp"

namespace plesio::tool {

struct DeviceInfo {
  std::string plesio_version;
  std::string kokkos_version;
  std::string execution_space;
  std::string host_space;
  int host_threads = 0;
  Capabilities capabilities;
};

/// Kokkos's default execution space. Kokkos lives as long as this does, and can start only once.
/// Starting it claims a GPU, so check arguments and files first.
class Device {
 public:
  Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const DeviceInfo& info() const { return info_; }

 private:
  DeviceInfo info_;
};

}  // namespace plesio::tool
