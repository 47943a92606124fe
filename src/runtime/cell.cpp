#include "runtime/cell.hpp"

#include <limits>
#include <string>

#include <plesio/detail/numeric.hpp>
#include "runtime/errors.hpp"

namespace plesio::detail {
namespace {

constexpr Vector3<double> unit_vectors[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

std::string describe(const Cell& cell, int axis) {
  const Cell::Vector& v = cell.vectors[axis];
  std::ostringstream text;
  text << "periodic vector "
       << "abc"[axis] << " = (" << v[0] << ", " << v[1] << ", " << v[2] << ")";
  return text.str();
}

Vector3<double> divided(const Vector3<double>& v, double by) {
  return {v.x / by, v.y / by, v.z / by};
}

/// What is left of `v` without its parts along the first `count` directions. The second round
/// removes what rounding left in the first.
Vector3<double> orthogonal_part(Vector3<double> v, const Vector3<double>* frame, int count) {
  for (int round = 0; round < 2; ++round) {
    for (int k = 0; k < count; ++k) v = minus(v, times(dot(v, frame[k]), frame[k]));
  }
  return v;
}

/// Takes the coordinate axes that are most nearly orthogonal to the frame so far.
void complete_frame(CellGeometry& geometry) {
  for (int k = geometry.periodic_axes; k < 3; ++k) {
    Vector3<double> best;
    for (const Vector3<double>& unit : unit_vectors) {
      const Vector3<double> part = orthogonal_part(unit, geometry.frame, k);
      if (squared_norm(part) > squared_norm(best)) best = part;
    }
    geometry.frame[k] = divided(best, length(best));
  }
}

void invert(CellGeometry& geometry) {
  Vector3<double>* inverse = geometry.lattice.inverse;
  for (int k = geometry.periodic_axes - 1; k >= 0; --k) {
    Vector3<double> column = geometry.frame[k];
    for (int later = k + 1; later < geometry.periodic_axes; ++later) {
      column = minus(column, times(geometry.triangle[later][k], inverse[geometry.axes[later]]));
    }
    inverse[geometry.axes[k]] = divided(column, geometry.triangle[k][k]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    geometry.widths[axis] =
        geometry.is_periodic(axis) ? 1 / length(inverse[axis]) : infinity<double>;
  }
}

}  // namespace

CellGeometry check_cell(const char* call, const Cell& cell, Element precision, int dimensions,
                        const char* name) {
  const bool is_float = precision == Element::float32;
  const double limit = is_float ? largest<float> : 1e150;
  const double epsilon =
      is_float ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();

  CellGeometry geometry;
  bool is_triangular = true;
  for (int axis = 0; axis < 3; ++axis) {
    if (!cell.periodic[axis]) continue;
    const Cell::Vector& given = cell.vectors[axis];
    for (int c = 0; c < 3; ++c) {
      if (!(std::abs(given[c]) <= limit)) {
        fail(call, name, " has ", describe(cell, axis), "; it must be finite and below ", limit);
      }
      if (axis >= dimensions || (c >= dimensions && given[c] != 0)) {
        fail(call, name, " has ", describe(cell, axis), ", but the points have ", dimensions,
             " coordinates; the cell must lie in their space");
      }
    }
    Vector3<double> v{given[0], given[1], given[2]};
    if (is_float) v = vector_cast<double>(vector_cast<float>(v));

    const int k = geometry.periodic_axes++;
    // A triangular cell is its own frame. The general formulas give the same values, but slowly.
    is_triangular = is_triangular && v[k] > 1e-150 && (k > 0 || v.y == 0) && (k > 1 || v.z == 0);
    const Vector3<double> part = is_triangular ? v : orthogonal_part(v, geometry.frame, k);
    const double height = is_triangular ? v[k] : length(part);
    if (!(height > 4 * epsilon * length(v))) {
      fail(call, name, " is singular: ", describe(cell, axis),
           " is zero or depends on the others; give independent vectors or make that axis open");
    }
    geometry.axes[k] = axis;
    geometry.lattice.vectors[axis] = v;
    geometry.frame[k] = is_triangular ? unit_vectors[k] : divided(part, height);
    for (int c = 0; c < k; ++c) geometry.triangle[k][c] = dot(v, geometry.frame[c]);
    geometry.triangle[k][k] = height;
  }
  for (int axis = 0, k = geometry.periodic_axes; axis < 3; ++axis) {
    if (!cell.periodic[axis]) geometry.axes[k++] = axis;
  }
  complete_frame(geometry);
  invert(geometry);
  return geometry;
}

}  // namespace plesio::detail
