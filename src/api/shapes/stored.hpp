#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include <plesio/detail/shapes/request.hpp>
#include "shapes/build.hpp"

namespace plesio::detail::shapes {

/// What the first question about its inside finds out about a surface.
struct Closure {
  int64_t rim_size = 0;
  std::optional<uint32_t> open_edge;  // Index times corners, plus the corner.
};

template <class Scalar>
struct StoredShapes : ShapeMemory<Scalar> {
  Cell given_cell;
  std::shared_ptr<void> memory;
  size_t bytes = 0;
  double longest_side = 0;  // Of the box around all shapes, when a host last saw it.

  mutable std::mutex closure_mutex;
  mutable std::optional<Closure> closure;
};

}  // namespace plesio::detail::shapes
