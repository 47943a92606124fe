// The neighbor list that `plesio pairs` asks of the library, behind plain types.
#pragma once

#include <cstdint>
#include <vector>

#include <plesio/pair_options.hpp>

#include "tool/device.hpp"

namespace plesio::tool {

struct PairsRun {
  static constexpr int columns = 5;

  std::vector<std::int32_t> counts;
  /// Rows of i, j and the shift, if they were asked for.
  std::vector<std::int32_t> table;
  Milliseconds build_time{};
};

/// `device` shows that Kokkos is running.
template <class Scalar>
PairsRun list_pairs(const Device& device, const Cloud<Scalar>& cloud, const Cell& cell,
                    const PairOptions& options, bool with_table);

}  // namespace plesio::tool
