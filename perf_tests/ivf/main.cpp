#include <Kokkos_Core.hpp>
#include <algorithm>
#include <ctime>
#include <iostream>
#include <plesio/capabilities.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "ivf/cases.hpp"
#include "ivf/faiss_peer.hpp"

namespace plesio::perf {
namespace {

using Ids = std::vector<std::int64_t>;

Ids ids_of(const VectorNeighbors<>& found) {
  const auto ids = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), found.ids);
  return {ids.data(), ids.data() + ids.size()};
}

auto rows_of(const Vectors& vectors, std::int64_t first, std::int64_t count) {
  const auto end =
      std::min<std::int64_t>(first + count, static_cast<std::int64_t>(vectors.extent(0)));
  return Kokkos::subview(vectors, Kokkos::pair<std::int64_t, std::int64_t>(first, end),
                         Kokkos::ALL());
}

/// The share of each query's true k nearest that are among the k found.
std::string recall(const Built& built, const Vectors& queries, int k, const Ids& found) {
  const Ids truth = ids_of(built.exact.search(Space(), queries, k));
  double hits = 0;
  for (std::int64_t i = 0; i < std::ssize(truth); ++i) {
    const auto row = found.begin() + i / k * k;
    hits += std::find(row, row + k, truth[i]) != row + k ? 1 : 0;
  }
  return "recall " + std::to_string(hits / static_cast<double>(truth.size())).substr(0, 6);
}

/// On a host, also the processor time of all threads, which other programs disturb less.
Measurement time_search(const std::function<void()>& search) {
  search();
  std::vector<std::clock_t> ticks;
  Measurement measured{time_call(Space(), [&] {
    const std::clock_t start = on_host ? std::clock() : 0;
    search();
    if (on_host) ticks.push_back(std::clock() - start);
  })};
  if (ticks.empty()) return measured;
  std::sort(ticks.begin(), ticks.end());
  measured.counters["us(CPU)"] =
      1e6 * static_cast<double>(ticks[ticks.size() / 2]) / CLOCKS_PER_SEC;
  return measured;
}

Measurement measure_search(const Built& built, const SearchCase& c, Backend backend) {
  const Space exec;
  const Vectors queries = draw_embeddings(2, c.queries, dimensions);
  Workspace workspace;
  VectorNeighbors best;
  IvfPqSearchOptions options{.backend = backend, .method = c.method, .workspace = &workspace};
  if (c.reranks) options.rerank.vectors = built.vectors;
  Measurement measured =
      time_search([&] { built.index.search(exec, queries, c.k, c.probes, best, options); });
  measured.counters["MB"] = static_cast<double>(workspace.bytes()) / 1e6;

  if (c.index.uneven) {
    measured.counters["(longest)"] =
        static_cast<double>(std::ranges::max(built.index.list_sizes()));
  }

  const Ids found = ids_of(best);
  const Ids scanned = ids_of(built.index.search(
      exec, rows_of(queries, 0, 64), c.k, c.probes,
      {.rerank = options.rerank, .backend = Backend::portable, .method = Method::brute_force}));
  if (!std::equal(scanned.begin(), scanned.end(), found.begin())) {
    throw std::runtime_error("the result differs from a portable scan");
  }
  measured.label = recall(built, queries, c.k, found);
  return measured;
}

#if defined(PLESIO_HAVE_FAISS)
/// Faiss searches the very same lists and codes.
Measurement measure_faiss(const Built& built, const SearchCase& c) {
  const Vectors queries = draw_embeddings(2, c.queries, dimensions);
  const auto file = std::filesystem::temp_directory_path() /
                    ("plesio-" + std::to_string(std::random_device{}()) + ".faiss");
  built.index.save(Space(), file, FileFormat::faiss);
  Ids found(c.queries * c.k);
  const auto search = faiss_search(file, queries.data(), c.queries, c.k, c.probes,
                                   Space().concurrency(), found.data());
  std::filesystem::remove(file);
  Measurement measured = time_search(search);
  measured.label = recall(built, queries, c.k, found);
  return measured;
}
#endif

struct BuildCase {
  IndexCase index = {};
  std::int64_t additions = 1;
  bool from_host = false;
};

Measurement measure_build(const BuildCase& c, Backend backend) {
  const Space exec;
  const Vectors vectors = draw_embeddings(1, c.index.vectors, dimensions);
  Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::HostSpace> host_vectors;
  if (c.from_host) host_vectors = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), vectors);

  Workspace workspace;
  IvfPqIndex<> index = empty_index(c.index);
  const auto add = [&] {
    index.reset();
    if (c.from_host) return index.add(exec, host_vectors, {{}, backend, &workspace});
    const std::int64_t each = c.index.vectors / c.additions;
    for (std::int64_t first = 0; first < c.index.vectors; first += each) {
      index.add(exec, rows_of(vectors, first, each), {{}, backend, &workspace});
    }
  };
  const auto train_and_add = [&] {
    index = empty_index(c.index);
    const TrainOptions options{.backend = backend, .workspace = &workspace};
    c.from_host ? index.train(exec, host_vectors, options) : index.train(exec, vectors, options);
    add();
  };
  if (!on_host) train_and_add();
  const double milliseconds = median_milliseconds(train_and_add, 0.5);
  const double adding = time_call(exec, add);

  const std::size_t filled = index.bytes();
  index.reset();
  const double each =
      static_cast<double>(filled - index.bytes()) / static_cast<double>(c.index.vectors);
  return {milliseconds, std::to_string(each).substr(0, 5) + " bytes/vector", {{"ms(add)", adding}}};
}

std::vector<std::pair<std::string, SearchCase>> search_cases() {
  if (on_host) {
    return {{"search", {}},
            {"search 8 probes", {.probes = 8}},
            {"search 1 query", {.queries = 1}},
            {"search 1024 lists", {.index = {.lists = 1024}}}};
  }
  return {{"search", {}},
          {"search 1 query", {.queries = 1}},
          {"search 100 queries", {.queries = 100}},
          {"search 1000 queries", {.queries = 1000}},
          {"search without filter", {.method = Method::brute_force}},
          {"search k=100", {.k = 100}},
          {"search without terms", {.index = {.terms = PrecomputedTerms::never}}},
          {"search inner product", {.index = {.metric = Metric::inner_product}}},
          {"search 64 x 4 bits", {.index = {.subquantizers = 64, .bits = 4}}},
          {"search uneven lists", {.index = {.uneven = true}}},
          {"search 1e7", {.index = {.vectors = 10'000'000}}}};
}

std::vector<std::pair<std::string, BuildCase>> build_cases() {
  if (on_host) return {{"build", {}}};
  return {{"build", {}},
          {"build in 100 additions", {.additions = 100}},
          {"build from the host", {.from_host = true}},
          {"build 1e7", {.index = {.vectors = 10'000'000}}}};
}

/// The curves that plot_recall.py draws.
void add_curves(Indexes& indexes) {
  for (const int bytes : {16, 32, 64}) {
    for (const bool reranks : {false, true}) {
      for (int probes = 1; probes <= 128 && (bytes == 32 || !reranks); probes *= 2) {
        const SearchCase c{.index = {.subquantizers = bytes}, .probes = probes, .reranks = reranks};
        add_benchmark(
            "curve " + std::to_string(bytes) + " bytes" + (reranks ? ", re-ranked" : "") + "/" +
                std::to_string(probes),
            [=, &indexes] { return measure_search(indexes[c.index], c, Backend::automatic); });
      }
    }
  }
}

void add_ivf_benchmarks(Indexes& indexes) {
  const Capabilities available = capabilities(Space());
  std::cout << "Plesio " << version() << " on " << available.device;
  if (on_host) std::cout << ", threads: " << Space().concurrency();
  std::cout << ". MB: workspace\n";

  std::vector<Backend> backends{Backend::portable};
  if (available.native) backends.insert(backends.begin(), Backend::native);
  for (const auto& [name, c] : search_cases()) {
    for (const Backend backend : backends) {
      add_benchmark(name + "/" + to_string(backend),
                    [=, c = c, &indexes] { return measure_search(indexes[c.index], c, backend); });
    }
#if defined(PLESIO_HAVE_FAISS)
    add_benchmark(name + "/Faiss",
                  [c = c, &indexes] { return measure_faiss(indexes[c.index], c); });
#endif
  }
  for (const auto& [name, c] : build_cases()) {
    for (const Backend backend : backends) {
      add_benchmark(name + "/" + to_string(backend),
                    [=, c = c] { return measure_build(c, backend); });
    }
  }
  add_curves(indexes);
}

}  // namespace
}  // namespace plesio::perf

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  plesio::perf::Indexes indexes;
  plesio::perf::add_ivf_benchmarks(indexes);
  return plesio::perf::run_benchmarks(argc, argv);
}
