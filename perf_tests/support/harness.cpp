#include "support/harness.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <vector>

#include "support/table_reporter.hpp"

namespace plesio::perf {

double median_milliseconds(const std::function<void()>& run, double budget_seconds) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t most_runs = 11;

  std::vector<double> seconds;
  double spent = 0;
  do {
    const auto start = Clock::now();
    run();
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    spent += seconds.back();
  } while (seconds.size() < most_runs && spent < budget_seconds);

  std::sort(seconds.begin(), seconds.end());
  return 1e3 * (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
}

void add_benchmark(const std::string& name, const std::function<Measurement()>& measure) {
  const auto report = [measure](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        const Measurement measured = measure();
        state.SetIterationTime(measured.milliseconds / 1e3);
        state.SetLabel(measured.label);
        for (const auto& [unit, value] : measured.counters) state.counters[unit] = value;
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());
      }
    }
  };
  // One iteration, since Google Benchmark's own repetitions would prepare the data anew each time.
  benchmark::RegisterBenchmark(name.c_str(), report)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

int run_benchmarks(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  TableReporter reporter;
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return matched > 0 && reporter.failures() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace plesio::perf
