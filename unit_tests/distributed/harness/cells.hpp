#pragma once

#include <array>

#include "points/harness/skew.hpp"

namespace plesio::test {

/// For points in the unit cube: the cube, a tilted cell, a slab, and a tilted wire.
inline constexpr std::array periodic_cells = {
    Cell::orthorhombic(1, 1, 1), Cell::triclinic({0.25, 1, 0}, {1, 0, 0}, {0.4, -0.25, 1}),
    Cell::orthorhombic(1, 1, 1, {true, false, true}),
    Cell::triclinic({}, {0.8, 0.6, 0.2}, {}, {false, true, false})};

}  // namespace plesio::test
