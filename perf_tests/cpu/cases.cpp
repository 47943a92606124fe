#include "cpu/cases.hpp"

#include <utility>

#include "cpu/modelled_threads.hpp"
#include "pairs/cases.hpp"
#include "points/cases.hpp"
#include "runtime/openmp_threads.hpp"
#include "runtime/simd/instruction_sets.hpp"
#include "tool/io/strings.hpp"
#include "vectors/flat_cases.hpp"
#include "vectors/ivf_cases.hpp"

namespace plesio::perf {
namespace {

constexpr double needed_bytes = 1e9;

using Rows = std::vector<std::pair<std::string, Measure>>;

template <class Case>
Measure measuring(const Case& c) {
  return [c](const Timer& timer) { return measure(c, timer); };
}

Rows rows_of(const Suite& suite) {
  const std::int64_t n = suite.size(10'000, million, 0);
  const auto holding = [&](int k) { return radius_holding(k, n); };
  const auto atoms = static_cast<int>(suite.size(2048, 256'000, 0));
  const IvfIndexCase lists{
      .vectors = n / 10, .lists = suite.size(4, 256, 0), .bits = suite.is_quick ? 4 : 8};
  const IvfSearchCase probing{
      .index = lists, .queries = n / 1000, .probes = lists.lists / 8 + (suite.is_quick ? 1 : 0)};
  return {
      {"knn, uniform", measuring(PointCase{.points = n})},
      {"knn, clustered",
       measuring(PointCase{.distribution = Distribution::clustered, .points = n})},
      {"knn, double", measuring(PointCase{.points = n, .is_double = true})},
      {"knn, periodic", measuring(PointCase{.points = n, .is_periodic = true})},
      {"knn, k=64", measuring(PointCase{.points = n, .k = 64})},
      {"nearest of other points", measuring(PointCase{.points = n, .queries = n, .k = 1})},
      {"ball query",
       measuring(PointCase{.task = Task::ball_query, .points = n, .k = 32, .radius = holding(32)})},
      {"radius search",
       measuring(
           PointCase{.task = Task::radius_search, .points = n, .k = 32, .radius = holding(32)})},
      {"count", measuring(PointCase{.task = Task::count, .points = n, .radius = holding(50)})},
      {"list of a liquid",
       measuring(PairCase{.particles = {System::liquid, atoms}, .periodic = true})},
      {"list of clusters", measuring(PairCase{.particles = {System::clustered, atoms}})},
      {"flat search", measuring(FlatCase{.vectors = n / 10, .queries = n / 1000})},
      {"IVF-PQ search", [probing, last = std::make_shared<LastIndex>()](
                            const Timer& timer) { return measure(probing, *last, timer); }},
      {"IVF-PQ build", measuring(IvfBuildCase{.index = lists})},
  };
}

Measure on_threads(int count, const Measure& measure) {
  return [=](const Timer& timer) {
    const detail::OpenMpThreads threads(count);
    const detail::UseThreads use(threads);
    return measure(timer);
  };
}

Measure under(const std::string& instructions, const Measure& measure) {
  return [=](const Timer& timer) {
    detail::use_instruction_set(instructions);
    Measurement measured = measure(timer);
    detail::use_instruction_set(detail::instruction_sets().front());
    return measured;
  };
}

/// A case may also time its parts, so its longest call counts.
Measure modelled(int count, const Measure& measure) {
  return [=](const Timer& /*timer*/) {
    ModelledThreads threads(count);
    const detail::UseThreads use(threads);
    ModelledThreads::Account longest;
    bool ends_call = false;  // A timer without a budget waits before its one call, and after it.
    const auto wait = [&] {
      const ModelledThreads::Account account = threads.close_account();
      if (std::exchange(ends_call, !ends_call) && account.total > longest.total) longest = account;
    };
    measure(Timer{0, wait});
    const double serial = longest.total - longest.shared;
    return Measurement{
        .milliseconds = serial + longest.busiest,
        .counters = {{"serial_share", serial / longest.total},
                     {"busiest_share", longest.shared > 0 ? longest.busiest / longest.shared : 1},
                     {"speedup", longest.total / (serial + longest.busiest)}}};
  };
}

}  // namespace

void add_cpu_cases(const Suite& suite) {
  const Rows rows = rows_of(suite);
  for (const auto& [row, measure] : rows) {
    for (const std::string& set : detail::instruction_sets()) {
      if (set != "SSE4")
        suite.add("instruction sets", row, set, needed_bytes, under(set, on_threads(1, measure)));
    }
  }
  for (const auto& [row, measure] : rows) {
    for (int count = 1; count <= detail::wanted_threads(0); count *= 2) {
      suite.add("threads", row, io::concat(count), needed_bytes, on_threads(count, measure));
    }
  }
  for (const int count : {16, 64}) {
    for (const auto& [row, measure] : rows) {
      suite.add(io::concat("model of ", count, " threads"), row, "portable", needed_bytes,
                modelled(count, measure));
    }
  }
}

}  // namespace plesio::perf
