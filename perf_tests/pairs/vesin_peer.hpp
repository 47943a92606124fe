#pragma once

#include "pairs/systems.hpp"
#include "support/harness.hpp"

namespace plesio::perf {

/// vesin's periodic half list, with shifts and reused storage, on `threads` threads.
Measurement measure_vesin(const Particles& particles, int threads);

}  // namespace plesio::perf
