// Everything that the program asks of Kokkos and the library, behind plain types.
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

struct SearchRun {
  std::string path;  ///< The back end, method and launch shape that the library chose.
  Milliseconds search_time{};
  Milliseconds copy_time{};  ///< To the device and back; zero where memory is shared.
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

  /// Fills `answer`, which must already have its size.
  template <class Scalar>
  SearchRun run(const Search<Scalar>& search, Answer<Scalar>& answer) const;

 private:
  DeviceInfo info_;
};

}  // namespace plesio::tool
