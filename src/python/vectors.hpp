// What the bindings of both vector indexes share.
#pragma once

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/unique_ptr.h>

#include <memory>

#include "api/vectors/api.hpp"
#include "python/call.hpp"
#include "vectors/files/transfer.hpp"

namespace plesio::python {

inline VectorViews vector_views(Metric metric, const Array& ids, const Array& values) {
  if (metric == Metric::squared_l2) return {.ids = ids, .squared_distances = values};
  return {.ids = ids, .scores = values};
}

}  // namespace plesio::python
