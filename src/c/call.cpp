#include "c/call.hpp"

#include <algorithm>
#include <bit>

#include "runtime/arrays.hpp"

namespace plesio::c {

/// It wraps around, so that the least integer becomes a bad index like any other.
template <class T>
struct AddToEach {
  using Unsigned = std::make_unsigned_t<T>;

  PLESIO_INLINE void operator()(int64_t i) const {
    to[i] = static_cast<T>(static_cast<Unsigned>(from[i]) + static_cast<Unsigned>(step));
  }

  T* to;
  const T* from;
  T step;
};

namespace {

/// A native device shares the stream of the default instance.
template <class T>
void add_to_each(const DeviceTraits& device, int64_t count, const AddToEach<T>& step) {
  const auto on = [&]<class Space>(const Space& exec) {
    PortableDevice<Space>(exec, device.call).for_each("plesio::renumber", count, step);
  };
  device.is_host ? on(HostSpace()) : on(DeviceSpace());
}

const char* name_of(int precision) {
  return precision == PLESIO_FLOAT ? "float" : "double";
}

}  // namespace

void check_flags(const char* call, int flags, int allowed) {
  static constexpr const char* names[] = {"DEVICE",  "FROM_1",    "EXCLUDE_SELF", "STRICT",
                                          "SQUARED", "L1",        "LINF",         "HALF",
                                          "NEWTON",  "SORT_ROWS", "ANY_HIT"};
  static_assert(PLESIO_ANY_HIT == 1 << (std::size(names) - 1));
  const auto refused = static_cast<unsigned>(flags & ~allowed);
  if (refused == 0) return;
  const int bit = std::countr_zero(refused);
  if (bit >= std::ssize(names)) fail(call, "flags is ", flags, ", which has bits that are no flag");
  fail(call, "it does not take the flag PLESIO_", names[bit],
       has(place_flags, 1 << bit) ? "; give that when creating the handle" : "");
}

void refuse_null(const char* call, const char* name) {
  fail(call, name, " must not be null");
}

Cell cell_of(const plesio_cell* given) {
  Cell cell;
  for (int axis = 0; axis < 3 && given != nullptr; ++axis) {
    std::ranges::copy(given->vectors[axis], cell.vectors[axis].begin());
    cell.periodic[axis] = given->periodic[axis];
  }
  return cell;
}

int precision_of(const char* call, const plesio_points* points, const char* name) {
  const int precision = require_given(call, points, name)->precision;
  if (precision != PLESIO_FLOAT && precision != PLESIO_DOUBLE) {
    fail(call, "the precision of ", name, " is ", precision,
         "; it must be PLESIO_FLOAT or PLESIO_DOUBLE");
  }
  return precision;
}

Call::Call(const Device& device, const Handle& handle)
    : device_(device),
      handle_(handle),
      lock_(handle.mutex, std::try_to_lock),
      scratch_(device, lock_.owns_lock() ? &handle.for_arguments : nullptr) {}

void Call::require(const void* data, const char* name, bool is_needed) const {
  const bool is_host = device_.traits().is_host;
  if (data == nullptr) {
    if (is_needed) refuse_null(device_.traits().call, name);
  } else if (!is_reachable(data, !is_host)) {
    fail(device_.traits().call, "the memory of ", name, " is on the ",
         is_host ? "GPU, which needs" : "host, despite", " the flag PLESIO_DEVICE");
  }
}

Array Call::describe(const void* data, Element element, const char* name, Extents extents) const {
  Array array;
  array.data = const_cast<void*>(data);
  array.element = element;
  array.rank = static_cast<int>(extents.size());
  std::ranges::copy(extents, array.extent);
  array.stride[0] = array.rank == 2 ? array.extent[1] : 1;
  array.stride[1] = 1;
  array.host_accessible = array.device_accessible = array.writable = true;
  const auto [least, most] = std::minmax(extents);
  if (least < 0 || most > max_rows) {
    fail(device_.traits().call, name, " would have the shape ", shape_of(array),
         "; sizes must be from 0 to ", max_rows);
  }
  if (least != 0) require(data, name, true);
  return array;
}

PointSet Call::points(const plesio_points* points, const char* name, int precision) const {
  if (precision_of(device_.traits().call, points, name) != precision) {
    fail(device_.traits().call, name, " are in ", name_of(points->precision),
         " precision; they must be in ", name_of(precision), ", as the rest is");
  }
  Array array =
      describe(points->data, precision == PLESIO_FLOAT ? Element::float32 : Element::float64, name,
               {points->count, points->dimensions});
  if (points->stride != 0 && points->stride < points->dimensions) {
    fail(device_.traits().call, "the stride of ", name, " is ", points->stride,
         "; it must be 0, or at least their ", points->dimensions, " dimensions");
  }
  if (points->stride != 0) array.stride[0] = points->stride;
  return {.coordinates = array};
}

Array Call::from_zero(Array indices) {
  if (handle_.first_index() == 0 || !indices.given()) return indices;
  const int64_t count = indices.extent[0] * indices.stride[0];
  if (count > max_rows) {
    fail(device_.traits().call, "indices of the shape ", shape_of(indices),
         " are too many; there may be at most ", max_rows / indices.stride[0], " rows");
  }
  auto* copy = temporary<int32_t>(count);
  add_to_each<int32_t>(device_.traits(), count, {copy, static_cast<int32_t*>(indices.data), -1});
  indices.data = copy;
  return indices;
}

void Call::renumber(int32_t* values, int64_t count) const {
  if (handle_.first_index() != 0)
    add_to_each<int32_t>(device_.traits(), count, {values, values, 1});
}

void Call::renumber(int64_t* values, int64_t count) const {
  if (handle_.first_index() != 0)
    add_to_each<int64_t>(device_.traits(), count, {values, values, 1});
}

}  // namespace plesio::c
