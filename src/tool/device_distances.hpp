// The search that `plesio distance` asks of the library, behind plain types.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tool/device.hpp"

namespace plesio::tool {

template <class Scalar>
struct DistanceRun {
  std::vector<Scalar> distances;  ///< Infinite for a point that is not finite.
  Milliseconds build_time{};
  Milliseconds search_time{};
};

/// `device` shows that Kokkos is running.
template <class Scalar>
DistanceRun<Scalar> measure_distances(const Device& device, const Cloud<Scalar>& vertices,
                                      std::span<const std::int32_t> faces,
                                      const Cloud<Scalar>& points, bool is_signed, Backend backend);

}  // namespace plesio::tool
