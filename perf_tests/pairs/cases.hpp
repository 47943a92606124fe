#pragma once

#include <plesio/pair_options.hpp>

#include "pairs/systems.hpp"
#include "support/suite.hpp"

namespace plesio::perf {

enum class Timed { build, needs_rebuild, reduce_listed, reduce_unlisted };

struct PairCase {
  Particles particles;
  bool is_double = false;
  bool periodic = false;
  bool half = false;
  RowLayout layout = RowLayout::compressed;
  bool sort_rows = false;
  Timed timed = Timed::build;
  Backend backend = Backend::automatic;
};

Measurement measure(const PairCase& c, const Timer& timer);

enum class ForceLoop { for_each_pair, for_each_neighbor, by_hand };

/// Lennard-Jones forces in the liquid, over a list with a skin.
Measurement measure_forces(const PairCase& c, ForceLoop loop, const Timer& timer);

void add_pair_cases(const Suite& suite);

}  // namespace plesio::perf
