#pragma once

#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <string_view>
#include <vector>

#include "tool/io/point_file.hpp"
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

/// `is_double` tells how it is searched, which need not be how it was stored.
inline void report_table(std::string_view label, const io::PointTable& table, bool is_double,
                         const std::filesystem::path& path) {
  report(label, table.rows, " x ", table.columns, is_double ? " double" : " float", ", from ",
         path.string());
  for (const std::string& note : table.notes) report("", note);
}

/// `noun` names what has each count.
inline void report_counts(std::string_view label, const std::vector<std::int32_t>& counts,
                          std::string_view noun) {
  if (counts.empty()) return report(label, 0);
  const auto [fewest, most] = std::ranges::minmax(counts);
  report(label, std::accumulate(counts.begin(), counts.end(), std::int64_t{0}), ", from ", fewest,
         " to ", most, " per ", noun);
}

inline void write_and_report(const std::vector<io::TableFile>& tables) {
  if (tables.empty()) return;
  Stopwatch watch;
  io::write_tables(tables);
  report_time("write", watch.lap());
  for (const io::TableFile& table : tables) report("wrote", table.path.string());
}

}  // namespace plesio::tool
