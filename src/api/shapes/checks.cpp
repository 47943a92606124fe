#include "api/shapes/checks.hpp"

#include <array>

#include "api/points/checks.hpp"
#include "runtime/access.hpp"
#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::shapes {

namespace {

struct Words {
  const char* shapes;
  const char* shape;
  const char* first;
  const char* second;
  int fewest_dimensions;
};

const Words& words_for(Kind kind) {
  static constexpr std::array<Words, 5> all{{{"boxes", "box", "low corners", "high corners", 1},
                                             {"spheres", "sphere", "centers", "radii", 1},
                                             {"segments", "segment", "vertices", "ends", 2},
                                             {"triangles", "triangle", "vertices", "faces", 2},
                                             {"tetrahedra", "tetrahedron", "nodes", "corners", 3}}};
  return all.at(static_cast<size_t>(kind));
}

CloudShape check_rows(const DeviceTraits& device, const PointSet& rows, const char* name) {
  if (rows.coordinates.rank != 2 || rows.offsets.given())
    fail(device.call, name, " must be one cloud, [row][coordinate]");
  return check_points(device, rows, name);
}

void check_reals(const DeviceTraits& device, const Array& radii, const char* name, int32_t count) {
  if (!holds_reals(radii)) fail(device.call, name, " must hold float or double");
  if (!has_shape(radii, {count}))
    fail(device.call, name, " have the shape ", shape_of(radii), "; give ", count, " of them");
  require_readable(device, radii, name);
}

int32_t check_corners(const DeviceTraits& device, const ShapeSet& set) {
  const Words& words = words_for(set.kind);
  const Array& corners = set.values;
  require_integers(device, corners, words.second);
  // So that the edges of all have numbers.
  const int64_t most = max_rows / corners_of(set.kind);
  if (corners.rank != 2 || corners.extent[0] > most ||
      (corners.extent[0] != 0 && corners.extent[1] != corners_of(set.kind))) {
    fail(device.call, words.second, " have the shape ", shape_of(corners), "; they need ",
         corners_of(set.kind), " columns and at most ", most, " rows");
  }
  require_readable(device, corners, words.second);
  return static_cast<int32_t>(corners.extent[0]);
}

}  // namespace

const char* name_of(Kind kind) {
  return words_for(kind).shapes;
}

const char* name_of_one(Kind kind) {
  return words_for(kind).shape;
}

CheckedSet check_set(const DeviceTraits& device, const ShapeSet& set, const char* name) {
  const Words& words = words_for(set.kind);
  const bool are_points = set.form == QueryForm::points;
  CheckedSet checked{.set = set,
                     .first = check_rows(device, set.first, are_points ? name : words.first)};
  checked.count = checked.first.rows;
  if (are_points) return checked;

  if (set.kind == Kind::boxes) {
    const CloudShape high = check_rows(device, set.second, words.second);
    if (high.rows != checked.count || high.dimensions != checked.first.dimensions) {
      fail(device.call, "low corners have the shape ", shape_of(set.first.coordinates),
           " but high corners ", shape_of(set.second.coordinates));
    }
  } else if (set.kind != Kind::spheres) {
    checked.count = check_corners(device, set);
  } else if (set.values.given()) {
    check_reals(device, set.values, words.second, checked.count);
  } else if (!(set.radius >= 0)) {
    fail(device.call, "the radius is ", set.radius, "; it must be 0 or more");
  }
  const int32_t dimensions = checked.first.dimensions;
  if ((dimensions < words.fewest_dimensions || dimensions > 3) &&
      (dimensions != 0 || checked.count != 0)) {
    fail(device.call, words.first, " have ", dimensions, " coordinates; ", words.shapes, " need ",
         std::array{"1 to 3", "2 or 3", "3"}.at(words.fewest_dimensions - 1));
  }
  return checked;
}

CheckedSet check_queries(const DeviceTraits& device, const ShapeSet& set, int32_t dimensions,
                         const char* name) {
  const CheckedSet checked = check_set(device, set, name);
  if (checked.first.dimensions != dimensions && checked.count != 0 && dimensions != 0) {
    fail(device.call, name, " have ", checked.first.dimensions, " coordinates but the shapes have ",
         dimensions);
  }
  return checked;
}

void check_column(const DeviceTraits& device, const Array& results, Element element,
                  int32_t queries) {
  if (results.element != element) {
    fail(device.call, "the results must hold ",
         element == Element::flag      ? "bool"
         : element == Element::float32 ? "float"
                                       : "double");
  }
  if (!has_shape(results, {queries}))
    fail(device.call, "the results have the shape ", shape_of(results), " but there are ", queries,
         " points");
  require_writable(device, results, "the results");
}

void check_max_radius(const DeviceTraits& device, const Radius& radius, int32_t queries) {
  if (const Array& radii = Access::per_query(radius); radii.given()) {
    check_reals(device, radii, "the radii of max_radius", queries);
  } else if (!(Access::value(radius) >= 0)) {
    fail(device.call, "max_radius is ", Access::value(radius), "; it must be 0 or more");
  }
}

void check_range(const DeviceTraits& device, const CastOptions& options) {
  if (0 <= options.t_min && options.t_min <= options.t_max) return;
  fail(device.call, "t_min is ", options.t_min, " and t_max is ", options.t_max,
       "; they need 0 <= t_min <= t_max");
}

void refuse_shape(const DeviceTraits& device, const CheckedSet& checked, int32_t index,
                  const UnsoundShape& unsound) {
  const Shape<double>& shape = unsound.shape;
  const auto refuse = [&](const auto&... cause) {
    fail(device.call, name_of_one(shape.kind), " ", index, cause...);
  };
  const double limit = is_wide(checked.set.first.coordinates) ? farthest<double> : farthest<float>;
  if (shape.kind == Kind::spheres && !(shape.radius() >= 0 && shape.radius() <= limit))
    refuse(" has the radius ", shape.radius(), "; it must be from 0 to ", limit);
  for (int i = 0; i < vectors_of(shape.kind); ++i) {
    const int64_t vertex = unsound.corners[i];
    if (shape.corners() != 0 && (vertex < 0 || vertex >= checked.first.rows)) {
      refuse(" has the corner index ", vertex, ", which is out of range for ", checked.first.rows,
             " ", words_for(shape.kind).first);
    }
    const std::string where = shape.corners() == 0 ? "" : " at vertex " + std::to_string(vertex);
    for (int c = 0; c < 3; ++c) {
      const double x = shape.at[i][c];
      if (!is_finite(x)) refuse(" has the coordinate ", x, where, "; coordinates must be finite");
      if (absolute(x) > limit)
        refuse(" has the coordinate ", x, where, "; beyond ", limit,
               " squared distances overflow, so scale it down");
    }
  }
  if (shape.kind == Kind::spheres)
    refuse(" reaches beyond ", limit, ", where squared distances overflow; scale it down");
  const int axis = shape.at[1].x < shape.at[0].x ? 0 : shape.at[1].y < shape.at[0].y ? 1 : 2;
  fail(device.call, "box ", index, " is inverted: along axis ", axis, " its low side ",
       shape.at[0][axis], " is above its high side ", shape.at[1][axis]);
}

}  // namespace plesio::detail::shapes
