#pragma once

#include "support/suite.hpp"

namespace plesio::perf {

/// On a host: the same cases under each instruction set, on several numbers of threads, and on
/// modelled ones.
void add_cpu_cases(const Suite& suite);

}  // namespace plesio::perf
