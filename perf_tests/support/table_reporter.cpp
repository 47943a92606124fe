#include "support/table_reporter.hpp"

#include <iomanip>
#include <ostream>

namespace plesio::perf {
namespace {

constexpr int row_width = 37;

// Google Benchmark 1.8 replaced a flag and its message with an enumeration.
template <class Run>
const std::string* error_of(const Run& run) {
  if constexpr (requires { run.error_occurred; }) {
    return run.error_occurred ? &run.error_message : nullptr;
  } else {
    return run.skipped ? &run.skip_message : nullptr;
  }
}

}  // namespace

bool TableReporter::ReportContext(const Context& /*context*/) {
  GetOutputStream() << "Median milliseconds after a warm-up" << std::fixed;
  return true;
}

void TableReporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type == Run::RT_Aggregate) continue;
    const std::string& name = run.run_name.function_name;
    const std::size_t slash = name.rfind('/');
    if (name.substr(0, slash) != row_) {
      row_ = name.substr(0, slash);
      GetOutputStream() << '\n' << std::left << std::setw(row_width) << row_ << std::right;
    }
    print_cell(name.substr(slash + 1), run);
  }
}

void TableReporter::Finalize() {
  GetOutputStream() << '\n' << failures_ << " failed\n";
}

void TableReporter::print_cell(const std::string& column, const Run& run) {
  std::ostream& out = GetOutputStream();
  out << " | " << column << ' ';
  if (const std::string* error = error_of(run)) {
    ++failures_;
    out << "ERROR: " << *error;
  } else {
    out << std::setprecision(3) << std::setw(7) << run.GetAdjustedRealTime();
    if (!run.report_label.empty()) out << ' ' << run.report_label;
    out << std::setprecision(0);
    for (const auto& [unit, counter] : run.counters) out << ' ' << counter.value << unit;
  }
  out.flush();
}

}  // namespace plesio::perf
