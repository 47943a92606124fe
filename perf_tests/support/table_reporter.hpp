#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

namespace plesio::perf {

/// Prints benchmarks named "row/column" as a table: one line per row, times in milliseconds.
class TableReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  int failures() const { return failures_; }

 private:
  void print_cell(const std::string& column, const Run& run);

  std::string row_;
  int failures_ = 0;
};

}  // namespace plesio::perf
