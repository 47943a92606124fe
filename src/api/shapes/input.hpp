#pragma once

#include "api/points/inputs.hpp"
#include "api/shapes/checks.hpp"

namespace plesio::detail::shapes {

/// Packs the coordinates that only the caller's code can read, in memory from `scratch`.
template <class Scalar, class Device>
ShapeReader<Scalar> read_set(const Device& device, Scratch& scratch, const CheckedSet& checked) {
  const ShapeSet& set = checked.set;
  const auto read = [&](const PointSet& rows) {
    return scratch
        .carve([&](Carver& carver) { return Input<Scalar>(carver, rows, checked.first, false); })
        .read(device)[0];
  };
  ShapeReader<Scalar> reader{
      .kind = set.kind, .count = checked.count, .first = read(set.first), .radius = set.radius};
  reader.second = set.second.coordinates.given() ? read(set.second) : reader.first;
  if (set.kind == Kind::spheres) reader.radii = {set.values, false};
  if (corners_of(set.kind) != 0) reader.corners = {set.values, true};
  return reader;
}

}  // namespace plesio::detail::shapes
