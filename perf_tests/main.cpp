#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "build_facts.hpp"
#include "clusters/cases.hpp"
#include "cpu/cases.hpp"
#include "pairs/cases.hpp"
#include "points/cases.hpp"
#include "shapes/cases.hpp"
#include "support/suite.hpp"
#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"
#include "vectors/flat_cases.hpp"
#include "vectors/ivf_cases.hpp"

#if defined(PLESIO_HAVE_CUDA)
#include "brute_force_steps/cases.hpp"
#include "vectors/gemv_cases.hpp"
#endif
#if defined(PLESIO_HAVE_C)
#include "points/one_query.hpp"
#endif
#if defined(PLESIO_HAVE_MPI)
#include "scaling/cases.hpp"
#endif

namespace plesio::perf {
namespace {

constexpr const char* usage = R"(usage: [mpirun ... | srun ...] plesio_benchmarks [OPTION...]

Times Plesio on this machine, and checks a sample of each result against brute force.

  --suite=quick|full         quick by default
  --points=FILE              also search this PLY, .npy, .fvecs or text file
  --mesh=FILE                the PLY surface for the cases on shapes; by default, a bumpy torus
  --memory=GB                skip cases that may need more; by default, a rank's share of free memory
  --seconds=S                stop repeating a call after this long; 0 times one call
  --benchmark_out=FILE       write the results as JSON
  --benchmark_filter=REGEX   run only the cases whose "table/row/column" matches
  --benchmark_list_tests     print those names

Google Benchmark's other options and Kokkos's apply too.
)";

struct Options {
  bool asks_for_help = false;
  std::string suite = "quick";
  std::optional<std::string> points;
  std::optional<std::string> mesh;
  std::optional<double> gigabytes;
  std::optional<double> seconds;
  std::string command;
  /// The program's name, and the arguments that are left to Kokkos and Google Benchmark.
  std::vector<char*> others;
};

Options parse(int argc, char** argv) {
  Options options;
  for (int i = 0; i < argc; ++i) {
    const std::string argument = argv[i];
    const std::string name = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(name.size() + 1, argument.size()));
    const auto refuse = [&](const char* allowed) {
      throw std::runtime_error(io::concat(name, "= takes ", allowed, ", not ", io::quote(value)));
    };
    options.command += (i == 0 ? "" : " ") + argument;
    if (name == "--help") {
      options.asks_for_help = true;
    } else if (name == "--suite") {
      if (value != "quick" && value != "full") refuse("quick or full");
      options.suite = value;
    } else if (name == "--points" || name == "--mesh") {
      if (value.empty()) refuse("a file name");
      (name == "--points" ? options.points : options.mesh) = value;
    } else if (name == "--memory" || name == "--seconds") {
      const std::optional<double> number = io::parse_real<double>(value);
      if (!number || !(*number >= 0)) refuse("a number of 0 or more");
      (name == "--memory" ? options.gigabytes : options.seconds) = number;
    } else if (name == "--benchmark_enable_random_interleaving") {
      throw std::runtime_error(name + " is not available: all ranks must run the same case");
    } else {
      options.others.push_back(argv[i]);
    }
  }
  return options;
}

std::optional<io::PointTable> read_file(const std::optional<std::string>& path) {
  if (!path) return std::nullopt;
  io::PointTable table = io::read_points(*path);
  if (table.rows == 0 || table.columns == 0) throw io::FileError(*path, "it holds no points");
  return table;
}

/// Records what ran where, for the JSON, and prints the gist.
void introduce(const Suite& suite, const Options& options, const std::vector<std::string>& places) {
  auto facts = build_facts();
  facts.insert(suite.device.facts.begin(), suite.device.facts.end());
  facts.insert({{"suite", options.suite},
                {"command", options.command},
                {"point_file", options.points.value_or("")},
                {"mesh_file", options.mesh.value_or("")},
                {"budget_seconds", io::concat(suite.timer.budget_seconds)},
                {"memory_per_rank", io::concat(suite.memory)},
                {"copy_bytes_per_second", io::concat(suite.limits.bytes_per_second)},
                {"tensor_flops", io::concat(suite.limits.tensor_flops)},
                {"mpi", Ranks::library()},
                {"ranks", io::concat(places.size())}});
  for (const std::string& place : places) {
    facts["places"] += (facts["places"].empty() ? "" : ", ") + place;
  }
  for (auto& [name, value] : facts) {
    value = io::printable(value);
    if (!value.empty()) benchmark::AddCustomContext(name, value);
  }

  std::cout << "Plesio " << facts["plesio"] << ", " << options.suite << " suite, on "
            << facts["device"] << "\nKokkos " << facts["kokkos"] << ' ' << facts["execution_space"]
            << ", " << io::counted(suite.device.threads, "host thread") << ", "
            << io::counted(places.size(), "rank") << ", " << std::round(suite.memory / 1e8) / 10
            << " GB each. A copy moves " << std::round(suite.limits.bytes_per_second / 1e9)
            << " GB/s. Times are median milliseconds.\n";
  const auto is_shared = [&](const std::string& place) {
    return std::ranges::count(places, place) > 1;
  };
  if (!suite.device.is_host && std::ranges::any_of(places, is_shared)) {
    std::cout << "Warning: ranks share a GPU, so they slow each other down.\n";
  }
}

void introduce(const std::string& path, const io::PointTable& file) {
  std::cout << io::printable(path) << " holds " << io::counted(file.rows, "point") << " of "
            << io::counted(file.columns, file.is_double() ? "double" : "float") << ".\n";
  for (const std::string& note : file.notes) std::cout << "Note: " << io::printable(note) << '\n';
}

bool run(const Ranks& ranks, Options options) {
  const std::optional<io::PointTable> file = read_file(options.points);

  std::string no_output = "--benchmark_out=";
  if (ranks.rank() != 0) options.others.push_back(no_output.data());
  int count = static_cast<int>(options.others.size());
  options.others.push_back(nullptr);
  const Runtime runtime(count, options.others.data());
  benchmark::Initialize(&count, options.others.data());
  if (count > 1) {
    throw std::runtime_error(
        io::concat("unknown option ", io::quote(options.others[1]), "; try --help"));
  }

  const DeviceInfo device = runtime.describe();
  const std::vector<std::string> places = ranks.gather(device.place);
  const auto sharers = static_cast<double>(std::ranges::count(places, device.place));
  const double share = options.gigabytes ? 1e9 * *options.gigabytes : device.free_bytes / sharers;
  const bool is_quick = options.suite == "quick";
  const double usual_seconds = device.is_host && !is_quick ? 1 : 0.05;
  const Suite suite{.ranks = ranks,
                    .device = device,
                    .is_quick = is_quick,
                    .memory = std::ranges::min(ranks.gather(share)),
                    .limits = runtime.measure_limits(device.free_bytes / sharers),
                    .timer = runtime.timer(options.seconds.value_or(usual_seconds))};
  if (ranks.rank() == 0) introduce(suite, options, places);
  if (ranks.rank() == 0 && file) introduce(*options.points, *file);

  if (file) add_file_cases(suite, *file);
  add_point_cases(suite);
#if defined(PLESIO_HAVE_C)
  add_one_query_cases(suite);
#endif
#if defined(PLESIO_HAVE_MPI)
  add_scaling_cases(suite);
#endif
  add_pair_cases(suite);
  add_shape_cases(suite, options.mesh);
  add_cluster_cases(suite);
  add_flat_cases(suite);
#if defined(PLESIO_HAVE_CUDA)
  add_gemv_cases(suite);
  if (!is_quick) add_brute_force_steps(suite);
#endif
  if (device.is_host && ranks.size() == 1) add_cpu_cases(suite);
  add_ivf_cases(suite);
  return suite.run();
}

}  // namespace
}  // namespace plesio::perf

int main(int argc, char** argv) {
  using namespace plesio::perf;
  std::optional<Ranks> ranks;
  try {
    ranks.emplace(argc, argv);
    const Options options = parse(argc, argv);
    if (!options.asks_for_help) return run(*ranks, options) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (ranks->rank() == 0) std::cout << usage;
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "plesio_benchmarks: " + plesio::io::printable(error.what()) + '\n';
    if (ranks) ranks->abort_others();
    return EXIT_FAILURE;
  }
}
