#pragma once

#include "support/suite.hpp"

namespace plesio::perf {

/// On a host: a loop that calls `plesio_knn` for each query, beside the same loop over nanoflann.
/// Neither build is timed.
void add_one_query_cases(const Suite& suite);

}  // namespace plesio::perf
