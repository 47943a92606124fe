#pragma once

#include "points/cases.hpp"
#include "support/harness.hpp"

namespace plesio::perf {

/// nanoflann on a kNN case of one cloud of 3D floats: its build, which has one thread, then its
/// searches on all the threads that Plesio gets.
Measurement measure_nanoflann(const Case& c);

}  // namespace plesio::perf
