// Checks the arguments of calls on shapes. Each function throws Error or changes nothing.
#pragma once

#include <plesio/detail/shapes/request.hpp>
#include "runtime/device.hpp"

namespace plesio::detail::shapes {

/// A set that has passed its checks.
struct CheckedSet {
  const ShapeSet& set;
  int32_t count = 0;
  CloudShape first = {};
};

/// Such as "triangles", and "triangle".
const char* name_of(Kind kind);
const char* name_of_one(Kind kind);

/// `name` is for points; shapes have names of their own.
CheckedSet check_set(const DeviceTraits& device, const ShapeSet& set, const char* name = "points");

/// Also throws unless they have the dimensions of the index. An empty set may have any.
CheckedSet check_queries(const DeviceTraits& device, const ShapeSet& set, int32_t dimensions,
                         const char* name);

/// Throws unless `results` is a writable [query] of `element`.
void check_column(const DeviceTraits& device, const Array& results, Element element,
                  int32_t queries);

void check_max_radius(const DeviceTraits& device, const Radius& radius, int32_t queries);
void check_range(const DeviceTraits& device, const CastOptions& options);

/// A shape that has failed the survey, as the device read it.
struct UnsoundShape {
  Shape<double> shape;
  int64_t corners[4];
};

[[noreturn]] void refuse_shape(const DeviceTraits& device, const CheckedSet& checked, int32_t index,
                               const UnsoundShape& unsound);

}  // namespace plesio::detail::shapes
