// What a search hands to the caller's own code. It needs no Kokkos header.
#pragma once

#include <cstdint>

#include <plesio/cell.hpp>

namespace plesio {

template <class Scalar>
struct Match {
  std::int32_t query;       ///< Batched queries are numbered cloud by cloud. -1 from a view.
  std::int32_t index;       ///< Of the point, in its cloud.
  Scalar squared_distance;  ///< The bits that every other search returns, under any norm.
  Shift shift;              ///< The point's image; zero outside a Cell.
};

/// A callback may return one of these. `stop` ends the search of its own query only.
enum class Next { go_on, stop };

}  // namespace plesio
