#pragma once

#include <vector>

#include "pairs/harness/scene.hpp"

namespace plesio::test {

/// Every pair, with the skin if there is one, in order: by brute force over particles and images.
/// It shares no code with the library.
std::vector<Found> reference_pairs(const Scene& scene, const PairOptions& options);

}  // namespace plesio::test
