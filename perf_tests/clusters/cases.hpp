#pragma once

#include "support/suite.hpp"

namespace plesio::perf {

void add_cluster_cases(const Suite& suite);

}  // namespace plesio::perf
