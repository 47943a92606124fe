#include "runtime/cell.hpp"

#include <string>

#include "runtime/errors.hpp"

namespace plesio::detail {
namespace {

std::string describe(const Cell& cell, int axis) {
  const Cell::Vector& v = cell.vectors[axis];
  std::ostringstream text;
  text << "periodic vector "
       << "abc"[axis] << " = (" << v[0] << ", " << v[1] << ", " << v[2] << ")";
  return text.str();
}

}  // namespace

CellGeometry check_cell(const char* call, const Cell& cell, Element precision, int dimensions,
                        const char* name) {
  const double limit = longest_cell_entry(precision);
  CellGeometry geometry;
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
    const Vector3<double> vector = rounded_to(precision, {given[0], given[1], given[2]});
    if (!geometry.add_periodic(axis, vector, epsilon_of(precision))) {
      fail(call, name, " is singular: ", describe(cell, axis),
           " is zero or depends on the others; give independent vectors or make that axis open");
    }
  }
  geometry.finish();
  return geometry;
}

}  // namespace plesio::detail
