// The search that `plesio knn` and `plesio ball` ask of the library, behind plain types.
#pragma once

#include <string>

#include "tool/device.hpp"

namespace plesio::tool {

struct SearchRun {
  std::string path;  ///< The back end, method and launch shape that the library chose.
  Milliseconds search_time{};
  Milliseconds copy_time{};  ///< To the device and back; zero where memory is shared.
};

/// Fills `answer`, which must already have its size. `device` shows that Kokkos is running.
template <class Scalar>
SearchRun find_neighbors(const Device& device, const Search<Scalar>& search,
                         Answer<Scalar>& answer);

}  // namespace plesio::tool
