// The rare choices of a ShapeIndex. Give them last, by name: {.half = true}.
#pragma once

#include <plesio/options.hpp>

namespace plesio {

/// Every call on shapes has these two. They mean what they do in KnnOptions.
struct ShapeOptions {
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

struct ClosestOptions {
  /// Only shapes with d² <= r*r count. A negative or NaN radius in a View makes its query a miss.
  Radius max_radius = detail::infinity<double>;
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

/// Which of its hits a ray reports.
enum class Hits {
  first,  ///< The least by (t, index).
  any,    ///< Whichever is found first, which is the same on every back end. For lines of sight.
  all,    ///< As compressed rows, by (t, index).
};

struct CastOptions {
  /// A ray is `origin + t * direction`, with 0 <= t_min <= t <= t_max.
  double t_min = 0;
  double t_max = detail::infinity<double>;
  Hits hits = Hits::first;
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

struct OverlapOptions {
  /// Query i never gets shape i, but for its other periodic images.
  bool exclude_self = false;
  /// With `plesio::self`: each pair once, under its lesser index, and no shape with itself.
  bool half = false;
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

}  // namespace plesio
