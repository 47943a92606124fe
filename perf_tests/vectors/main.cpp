#include <Kokkos_Core.hpp>
#include <iostream>
#include <plesio/plesio.hpp>
#include <stdexcept>
#include <string>

#include "vectors/embeddings.hpp"
#include "vectors/peers.hpp"

namespace plesio::perf {
namespace {

struct FlatCase {
  std::string name;
  std::int64_t vectors = 1'000'000;
  int dimensions = 128;
  std::int64_t queries = 10'000;
  int k = 10;
  Metric metric = Metric::squared_l2;
  Storage storage = Storage::float32;
  Method method = Method::automatic;
  bool queries_on_host = false;
  bool also_portable = false;
};

/// Throws unless `found` begins with `expected`.
template <class View>
void require_same_start(const View& found, const View& expected) {
  const auto a = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), found);
  const auto b = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), expected);
  if (!std::equal(b.data(), b.data() + b.size(), a.data())) {
    throw std::runtime_error("the result differs from a direct scan");
  }
}

Measurement measure_flat(const FlatCase& c, Backend backend) {
  const Space exec;
  FlatIndex index(exec, c.dimensions, {c.metric, c.storage});
  index.add(exec, draw_embeddings(1, c.vectors, c.dimensions));
  const Vectors queries = draw_embeddings(2, c.queries, c.dimensions);
  const auto host_queries = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), queries);

  Workspace workspace;
  Plan plan;
  VectorNeighbors best;
  const VectorSearchOptions options{{}, backend, c.method, &workspace, &plan};
  const auto search = [&] {
    if (c.queries_on_host) return index.search(exec, host_queries, c.k, best, options);
    return index.search(exec, queries, c.k, best, options);
  };
  search();
  const double milliseconds = time_call(exec, search);

  const Kokkos::pair<std::int64_t, std::int64_t> first(0, std::min<std::int64_t>(c.queries, 64));
  const auto scanned = index.search(exec, Kokkos::subview(queries, first, Kokkos::ALL()), c.k,
                                    {.method = Method::brute_force});
  require_same_start(best.ids, scanned.ids);
  return {
      milliseconds, to_string(plan.method), {{"MB", static_cast<double>(workspace.bytes()) / 1e6}}};
}

std::vector<FlatCase> flat_cases() {
  if (on_host) {
    return {{.name = "flat 1e5 x 1e3 d=128", .vectors = 100'000, .queries = 1000},
            {.name = "flat 1e5 x 1 d=128", .vectors = 100'000, .queries = 1}};
  }
  return {{.name = "flat d=128", .also_portable = true},
          {.name = "flat d=768", .dimensions = 768, .also_portable = true},
          {.name = "flat 1 query", .queries = 1, .also_portable = true},
          {.name = "flat 1 query, direct", .queries = 1, .method = Method::brute_force},
          {.name = "flat 1 query, half", .queries = 1, .storage = Storage::float16},
          {.name = "flat 100 queries", .queries = 100},
          {.name = "flat k=100", .k = 100},
          {.name = "flat k=1000", .k = 1000},
          {.name = "flat inner product", .metric = Metric::inner_product},
          {.name = "flat cosine", .metric = Metric::cosine},
          {.name = "flat half", .storage = Storage::float16},
          {.name = "flat 1e5 queries", .queries = 100'000},
          {.name = "flat 1e5 queries on host", .queries = 100'000, .queries_on_host = true},
          {.name = "flat 1024 x 1e6 k=1", .vectors = 1024, .queries = 1'000'000, .k = 1}};
}

/// Clouds that search themselves for 20 neighbors.
struct FeatureCase {
  std::string name() const {
    return "features " + std::to_string(clouds) + " x " + std::to_string(points) +
           " d=" + std::to_string(dimensions);
  }

  int clouds;
  int points;
  int dimensions;
};

/// These lie on both sides of the dimension and the size from which `knn` takes Method::gemm.
std::vector<FeatureCase> feature_cases() {
  std::vector<FeatureCase> cases;
  for (const int dimensions : {4, 8, 16, 32, 64, 128}) {
    cases.push_back({on_host ? 2 : 32, 1024, dimensions});
  }
  for (const int dimensions : {4, 8, 16, 32}) {
    cases.push_back({1, on_host ? 8192 : 32768, dimensions});
  }
  for (const int points : {256, 1024, 2048, 4096}) {
    for (const int dimensions : {16, 64}) cases.push_back({1, points, dimensions});
  }
  return cases;
}

Measurement measure_features(const FeatureCase& c, Backend backend, Method method) {
  const Space exec;
  const Vectors values = draw_normals(3, std::int64_t{c.clouds} * c.points, c.dimensions, 1);
  const Clouds<float> clouds(values.data(), c.clouds, c.points, c.dimensions);
  Workspace workspace;
  Plan plan;
  BatchedNeighbors<float> nearest;
  const auto search = [&] {
    knn(exec, clouds, self, 20, nearest,
        {.backend = backend, .method = method, .workspace = &workspace, .plan = &plan});
  };
  search();
  const double milliseconds = time_call(exec, search);
  require_same_start(
      nearest.indices,
      knn(exec, clouds, self, 20, {.backend = Backend::portable, .method = Method::brute_force})
          .indices);
  return {milliseconds, method == Method::automatic ? to_string(plan.method) : ""};
}

void add_vector_benchmarks() {
  const Capabilities available = capabilities(Space());
  std::cout << "Plesio " << version() << " on " << available.device;
  if (on_host) std::cout << ", threads: " << Space().concurrency();
  std::cout << ". MB: workspace\n";

  const Backend usual = available.native ? Backend::native : Backend::portable;
  for (const FlatCase& c : flat_cases()) {
    add_benchmark(c.name + "/" + to_string(usual), [=] { return measure_flat(c, usual); });
    if (c.also_portable && available.native) {
      add_benchmark(c.name + "/portable", [=] { return measure_flat(c, Backend::portable); });
    }
#if defined(PLESIO_HAVE_FAISS)
    add_benchmark(c.name + "/Faiss", [=] {
      return measure_faiss(draw_embeddings(1, c.vectors, c.dimensions).data(), c.vectors,
                           draw_embeddings(2, c.queries, c.dimensions).data(), c.queries,
                           c.dimensions, c.k, Space().concurrency());
    });
#endif
  }

  for (const Backend backend : {Backend::native, Backend::portable}) {
    if (backend == Backend::native && !available.native) continue;
    for (const FeatureCase& c : feature_cases()) {
      for (const Method method : {Method::brute_force, Method::gemm, Method::automatic}) {
        add_benchmark(c.name() + " " + to_string(backend) + "/" + to_string(method),
                      [=] { return measure_features(c, backend, method); });
      }
    }
  }
#if defined(PLESIO_HAVE_CUBLAS)
  add_gemv_benchmarks();
#endif
}

}  // namespace
}  // namespace plesio::perf

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  plesio::perf::add_vector_benchmarks();
  return plesio::perf::run_benchmarks(argc, argv);
}
