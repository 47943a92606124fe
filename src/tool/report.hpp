#pragma once

#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <string_view>
#include <vector>

#include "tool/io/strings.hpp"
#include "tool/io/table_file.hpp"
#include "tool/stopwatch.hpp"

namespace plesio::tool {

/// Prints one line of the two-column report.
template <class... Parts>
void report(std::string_view label, const Parts&... parts) {
  constexpr int label_width = 18;
  std::cout << std::left << std::setw(label_width) << label << io::printable(io::concat(parts...))
            << '\n';
}

inline void report_time(std::string_view step, Milliseconds time) {
  report(io::concat(step, " time"), std::fixed, std::setprecision(2), time.count(), " ms");
}

inline void report_neighbors(const std::vector<std::int32_t>& counts) {
  if (counts.empty()) return report("neighbors", 0);
  const auto [fewest, most] = std::ranges::minmax(counts);
  report("neighbors", std::accumulate(counts.begin(), counts.end(), std::int64_t{0}), ", from ",
         fewest, " to ", most, " per query");
}

inline void write_and_report(const std::vector<io::TableFile>& tables) {
  if (tables.empty()) return;
  Stopwatch watch;
  io::write_tables(tables);
  report_time("write", watch.lap());
  for (const io::TableFile& table : tables) report("wrote", table.path.string());
}

}  // namespace plesio::tool
