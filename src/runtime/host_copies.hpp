#pragma once

#include <cstddef>
#include <list>
#include <vector>

#include <plesio/detail/point_request.hpp>
#include "runtime/arrays.hpp"

namespace plesio::detail {

/// Lets the checks that a host makes run on a device's values, to put a fault into words.
class HostCopies {
 public:
  explicit HostCopies(const Device& device) : device_(device), traits_(device.traits()) {
    traits_.is_host = true;
  }

  const DeviceTraits& traits() const { return traits_; }

  /// Points `array`, if it is given, to a copy that lives as long as this. It waits.
  void fetch(Array& array) {
    if (!array.given()) return;
    array.host_accessible = true;
    const std::int64_t size = is_wide(array) ? 8 : 4;
    std::int64_t low = 0;
    std::int64_t high = size;
    for (int axis = 0; axis < array.rank; ++axis) {
      if (array.extent[axis] == 0) return;
      (array.stride[axis] < 0 ? low : high) += (array.extent[axis] - 1) * array.stride[axis] * size;
    }
    std::vector<std::byte>& copy = copies_.emplace_back(high - low);
    device_.download(copy.data(), static_cast<std::byte*>(array.data) + low, copy.size());
    array.data = copy.data() - low;
  }

  /// The checks read no coordinates.
  void fetch(PointSet& points) {
    points.coordinates.host_accessible = true;
    fetch(points.lengths);
    fetch(points.offsets);
  }

 private:
  const Device& device_;
  DeviceTraits traits_;
  std::list<std::vector<std::byte>> copies_;
};

}  // namespace plesio::detail
