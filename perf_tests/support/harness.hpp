// Runs benchmarks through Google Benchmark, whose command-line flags all apply.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace plesio::perf {

struct Measurement {
  double milliseconds = 0;
  std::string label = {};
  /// Figures besides the time, by unit.
  std::map<std::string, double> counters = {};
};

/// The median time of 11 calls, or of fewer if `budget_seconds` runs out first. `run` must be warm,
/// and must wait for its own work.
double median_milliseconds(const std::function<void()>& run, double budget_seconds);

/// `measure` prepares, times and checks one case, and throws if the result is wrong. Consecutive
/// names that differ only after the last '/' are printed side by side.
void add_benchmark(const std::string& name, const std::function<Measurement()>& measure);

/// Returns the exit status: a failure if any case threw, or if none matched the filter.
int run_benchmarks(int argc, char** argv);

}  // namespace plesio::perf
