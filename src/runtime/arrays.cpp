#include "runtime/arrays.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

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

}  // namespace plesio::detail
