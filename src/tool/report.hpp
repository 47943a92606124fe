#pragma once

#include <iomanip>
#include <iostream>
#include <string_view>

#include "tool/io/strings.hpp"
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

}  // namespace plesio::tool
