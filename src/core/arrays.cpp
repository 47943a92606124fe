#include "core/arrays.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace plesio::detail {

std::string shape_of(const Array& array) {
  if (array.rank == 0) return "a single value";
  std::string shape = std::to_string(array.extent[0]);
  for (int axis = 1; axis < array.rank; ++axis) shape += " x " + std::to_string(array.extent[axis]);
  return shape;
}

bool has_shape(const Array& array, std::initializer_list<int64_t> extents) {
  return std::equal(extents.begin(), extents.end(), array.extent, array.extent + array.rank);
}

void require_readable(const DeviceTraits& device, const Array& array, const char* name) {
  if (!(device.is_host ? array.host_accessible : array.device_accessible)) {
    fail(device.call, "the execution space cannot reach the memory of ", name, "; put it in ",
         device.memory_space);
  }
  const bool empty = std::count(array.extent, array.extent + array.rank, 0) != 0;
  if (array.data == nullptr && !empty) fail(device.call, "the View for ", name, " has no memory");
}

void require_writable(const DeviceTraits& device, const Array& array, const char* name) {
  require_readable(device, array, name);
  if (!array.writable) fail(device.call, name, " is a const View; results need a writable one");
}

void require_integers(const DeviceTraits& device, const Array& array, const char* name) {
  if (!holds_integers(array)) fail(device.call, name, " must hold 32- or 64-bit integers");
}

void require_status(const DeviceTraits& device, const Array& status) {
  if (status.rank != 0 || status.element != Element::int32) {
    fail(device.call, "status must be a rank-0 View of one 32-bit integer");
  }
  require_writable(device, status, "status");
}

void check_status(const Device& device, const Array& status) {
  if (status.data == nullptr) return;  // Results that no search has filled.
  const DeviceTraits& traits = device.traits();
  require_status(traits, status);
  const int32_t marks = device.read(static_cast<const int32_t*>(status.data));
  if (marks == 0) return;
  device.clear(status.data, sizeof marks);

  std::string causes;
  const auto add = [&](Status mark, const char* cause) {
    if ((marks & mark) != 0) causes += (causes.empty() ? "" : "; ") + std::string(cause);
  };
  add(bad_lengths, "lengths were clamped: each must be from 0 to the rows of a cloud");
  add(bad_offsets, "offsets were clamped: they must start at 0, never fall or pass the last row");
  add(bad_radii, "queries with a negative or NaN radius got no neighbors");
  add(too_many_images, too_many_images_cause);
  fail(traits.call, causes.empty() ? "status did not start at zero" : causes);
}

}  // namespace plesio::detail
