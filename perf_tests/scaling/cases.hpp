#pragma once

#include "support/suite.hpp"

namespace plesio::perf {

/// Weak and strong scaling of distributed kNN, on the first 1, 2, 4 and so on of the ranks, and on
/// all of them. Clusters run on all.
void add_scaling_cases(const Suite& suite);

}  // namespace plesio::perf
