// Times the vector indexes, with a warm workspace and reused results. An inverted index is
// approximate, so it is checked against a plain scan of the probed lists, and its recall against a
// flat index.
#include <algorithm>
#include <random>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <plesio/flat_index.hpp>
#include <plesio/ivf_flat_index.hpp>
#include <plesio/ivf_pq_index.hpp>

#include "vectors/embeddings.hpp"
#include "vectors/faiss_peer.hpp"
#include "vectors/flat_cases.hpp"
#include "vectors/ivf_cases.hpp"

namespace plesio::perf {
namespace {

using Ids = std::vector<std::int64_t>;

using Inverted = std::variant<IvfPqIndex<>, IvfFlatIndex<>>;

Inverted empty_index(const IvfIndexCase& c) {
  if (c.subquantizers == 0)
    return IvfFlatIndex(Space(), c.dimensions, c.lists, {c.metric, c.storage});
  return IvfPqIndex(Space(), c.dimensions, c.lists, c.subquantizers, {c.bits, c.metric, c.terms});
}

template <class Queries>
void search_in(const Inverted& index, const Queries& queries, std::int64_t k, std::int64_t probes,
               VectorNeighbors<>& best, const IvfPqSearchOptions& options) {
  if (const auto* codes = std::get_if<IvfPqIndex<>>(&index))
    return codes->search(Space(), queries, k, probes, best, options);
  std::get<IvfFlatIndex<>>(index).search(
      Space(), queries, k, probes, best,
      {{}, options.backend, options.method, options.workspace, options.plan});
}

std::size_t bytes_of(const Inverted& index) {
  return std::visit([](const auto& held) { return held.bytes(); }, index);
}

Ids ids_of(const VectorNeighbors<>& found) {
  const auto ids = host_copy(found.ids);
  return {ids.data(), ids.data() + ids.size()};
}

auto rows_of(const Vectors& vectors, std::size_t first, std::size_t count) {
  const Kokkos::pair rows(first, std::min(first + count, vectors.extent(0)));
  return Kokkos::subview(vectors, rows, Kokkos::ALL());
}

struct Stretch {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { values[i] *= 2; }

  float* values;
};

class GroundTruth {
 public:
  GroundTruth(const Vectors& vectors, Metric metric)
      : vectors_(vectors), exact_(Space(), vectors.extent_int(1), {metric}) {
    exact_.add(Space(), vectors);
  }

  /// The share of each query's true k nearest that are among the k found.
  double recall(const Vectors& queries, std::int64_t k, const Ids& found) const {
    const VectorNeighbors<> best = exact_.search(Space(), queries, k);
    check_best(vectors_, queries, best, exact_.metric(), exact_.storage());
    const Ids truth = ids_of(best);
    double hits = 0;
    for (std::int64_t i = 0; i < std::ssize(truth); ++i) {
      const auto row = found.begin() + i / k * k;
      hits += std::find(row, row + k, truth[i]) != row + k ? 1 : 0;
    }
    return hits / static_cast<double>(truth.size());
  }

 private:
  Vectors vectors_;
  FlatIndex<> exact_;
};

}  // namespace

Measurement measure(const FlatCase& c, const Timer& timer) {
  const MemoryWatch watch;
  const Space exec;
  const auto dimensions = static_cast<int>(c.dimensions);
  const Vectors vectors = draw_embeddings(1, c.vectors, dimensions);
  const Vectors queries = draw_embeddings(2, c.queries, dimensions);
  const auto host_queries = c.queries_on_host ? HostVectors(host_copy(queries)) : HostVectors();

  Workspace workspace;
  FlatIndex index(exec, dimensions, {c.metric, c.storage});
  const auto build = [&] {
    index.reset();
    index.add(exec, vectors, {{}, c.backend, &workspace});
  };
  build();
  Measurement measured{
      .counters = {
          {"points", c.vectors}, {"queries", c.queries}, {"dimensions", c.dimensions}, {"k", c.k}}};
  if (c.method == Method::automatic) measured.counters["build_ms"] = timer(build);

  Plan plan;
  VectorNeighbors best;
  const VectorSearchOptions options{{}, c.backend, c.method, &workspace, &plan};
  const auto search = [&] {
    if (c.queries_on_host) return index.search(exec, host_queries, c.k, best, options);
    return index.search(exec, queries, c.k, best, options);
  };
  search();
  Kokkos::deep_copy(exec, best.ids, -1);  // Only timed calls can now pass the check.
  measured.milliseconds = timer(search);
  check_best(vectors, queries, best, c.metric, c.storage);

  // The native filter reads the index's fp16 copy.
  const bool on_tensor_cores = plan.backend == Backend::native && plan.method == Method::gemm;
  const double values = vectors.size();
  measured.items = c.queries;
  measured.traffic = values * (on_tensor_cores || c.storage == Storage::float16 ? 2 : 4) +
                     measured.items * (4 * c.dimensions + 12 * c.k);
  measured.tensor_operations = on_tensor_cores ? 2 * values * measured.items : 0;
  measured.peak_bytes = watch.peak();
  measured.label = to_string(plan.method);
  measured.counters["workspace_bytes"] = workspace.bytes();
  return measured;
}

#if defined(PLESIO_HAVE_FAISS)
Measurement measure_faiss(const FlatCase& c, const Timer& timer) {
  const auto dimensions = static_cast<int>(c.dimensions);
  const Vectors queries = draw_embeddings(2, c.queries, dimensions);
  const FaissSearch search = faiss_flat(draw_embeddings(1, c.vectors, dimensions).data(), c.vectors,
                                        dimensions, Space().concurrency());
  std::vector<std::int64_t> ids(c.queries * c.k);
  const auto call = [&] { search(queries.data(), c.queries, c.k, ids.data()); };
  call();
  return {.milliseconds = timer(call), .items = static_cast<double>(c.queries)};
}
#endif

struct BuiltIndex {
  explicit BuiltIndex(const IvfIndexCase& c)
      : settings(c),
        vectors(draw_embeddings(1, c.vectors, c.dimensions)),
        index(empty_index(c)),
        ground_truth(vectors, c.metric) {
    Vectors training = vectors;
    if (c.uneven) {
      training = draw_embeddings(1, c.vectors, c.dimensions);
      Kokkos::parallel_for("perf::stretch", Range(0, c.vectors * c.dimensions),
                           Stretch{training.data()});
    }
    std::visit(
        [&](auto& held) {
          held.train(Space(), training);
          held.add(Space(), vectors);
        },
        index);
  }

  /// For a recall, they are chosen by the queries of the usual batch.
  std::int64_t probes_for(const IvfSearchCase& c) const {
    if (c.recall == 0) return c.probes;
    const Vectors sample =
        draw_embeddings(2, std::max(c.queries, settings.vectors / 100), settings.dimensions);
    return std::get<IvfFlatIndex<>>(index)
        .probes_for(Space(), sample, c.k, c.recall)
        .value_or(settings.lists);
  }

  static const BuiltIndex& of(const IvfIndexCase& c, LastIndex& last) {
    if (last && last->settings == c) return *last;
    last.reset();  // Two may not fit side by side.
    last = std::make_shared<BuiltIndex>(c);
    return *last;
  }

  IvfIndexCase settings;
  Vectors vectors;
  Inverted index;
  GroundTruth ground_truth;
};

Measurement measure(const IvfSearchCase& c, LastIndex& last, const Timer& timer) {
  const BuiltIndex& built = BuiltIndex::of(c.index, last);
  const Inverted& index = built.index;
  const std::int64_t probes = built.probes_for(c);
  const MemoryWatch watch;
  const Space exec;
  const Vectors queries = draw_embeddings(2, c.queries, c.index.dimensions);
  Workspace workspace;
  Plan plan;
  VectorNeighbors best;
  IvfPqSearchOptions options{
      .backend = c.backend, .method = c.method, .workspace = &workspace, .plan = &plan};
  if (c.reranks) options.rerank.vectors = built.vectors;
  const auto search = [&] { search_in(index, queries, c.k, probes, best, options); };
  search();
  Kokkos::deep_copy(exec, best.ids, -1);  // Only timed calls can now pass the check.

  const std::int64_t probed_codes =
      std::min(c.queries * probes, c.index.lists) * c.index.vectors / c.index.lists;
  const std::int64_t code_bytes = c.index.subquantizers == 0
                                      ? 2 * c.index.dimensions
                                      : c.index.subquantizers * c.index.bits / 8;
  const Ids sizes = std::visit([](const auto& held) { return held.list_sizes(); }, index);
  Measurement measured{.milliseconds = timer(search),
                       .label = to_string(plan.method),
                       .counters = {{"points", c.index.vectors},
                                    {"queries", c.queries},
                                    {"dimensions", c.index.dimensions},
                                    {"k", c.k},
                                    {"probes", probes},
                                    {"longest_list", std::ranges::max(sizes)}}};
  measured.items = c.queries;
  measured.traffic = probed_codes * code_bytes + c.queries * (4 * c.index.dimensions + 12 * c.k);
  measured.peak_bytes = watch.peak() + bytes_of(index) + (c.reranks ? 4 * built.vectors.size() : 0);

  const Ids found = ids_of(best);
  search_in(
      index, rows_of(queries, 0, 64), c.k, probes, best,
      {.rerank = options.rerank, .backend = Backend::portable, .method = Method::brute_force});
  const Ids scanned = ids_of(best);
  if (!std::equal(scanned.begin(), scanned.end(), found.begin())) {
    throw std::runtime_error("the result differs from a portable scan");
  }
  measured.counters["recall"] = built.ground_truth.recall(queries, c.k, found);
  return measured;
}

#if defined(PLESIO_HAVE_FAISS)
Measurement measure_faiss(const IvfSearchCase& c, LastIndex& last, const Timer& timer) {
  const BuiltIndex& built = BuiltIndex::of(c.index, last);
  const auto file = std::filesystem::temp_directory_path() /
                    ("plesio-" + std::to_string(std::random_device{}()) + ".faiss");
  std::visit([&](const auto& held) { held.save(Space(), file, {FileFormat::faiss}); }, built.index);
  const FaissSearch search = faiss_ivf(file, built.probes_for(c), Space().concurrency());
  std::filesystem::remove(file);

  const Vectors queries = draw_embeddings(2, c.queries, c.index.dimensions);
  Ids found(c.queries * c.k);
  const auto call = [&] { search(queries.data(), c.queries, c.k, found.data()); };
  call();
  return {.milliseconds = timer(call),
          .items = static_cast<double>(c.queries),
          .counters = {{"recall", built.ground_truth.recall(queries, c.k, found)}}};
}
#endif

Measurement measure(const IvfBuildCase& c, const Timer& timer) {
  const MemoryWatch watch;
  const Space exec;
  const Vectors vectors = draw_embeddings(1, c.index.vectors, c.index.dimensions);
  const auto host_vectors = c.from_host ? HostVectors(host_copy(vectors)) : HostVectors();

  Workspace workspace;
  Inverted index = empty_index(c.index);
  const auto add_to = [&](auto& held) {
    held.reset();
    if (c.from_host) return held.add(exec, host_vectors, {{}, c.backend, &workspace});
    const std::int64_t each = c.index.vectors / c.additions;
    for (std::int64_t first = 0; first < c.index.vectors; first += each) {
      held.add(exec, rows_of(vectors, first, each), {{}, c.backend, &workspace});
    }
  };
  const auto train = [&](auto& held) {
    const TrainOptions options{.backend = c.backend, .workspace = &workspace};
    c.from_host ? held.train(exec, host_vectors, options) : held.train(exec, vectors, options);
  };
  const auto add = [&] { std::visit(add_to, index); };
  const auto train_and_add = [&] {
    index = empty_index(c.index);
    std::visit(train, index);
    add();
  };
  if (!on_host) train_and_add();
  Measurement measured{.milliseconds = timer(train_and_add),
                       .counters = {{"points", c.index.vectors}, {"add_ms", timer(add)}}};
  measured.items = c.index.vectors;
  measured.peak_bytes = watch.peak();

  // An index of these vectors finds some 80% of the true neighbors, and a damaged one almost none.
  const Vectors queries = draw_embeddings(2, 1000, c.index.dimensions);
  VectorNeighbors best;
  search_in(index, queries, 10, 32, best, {});
  const double recall = GroundTruth(vectors, c.index.metric).recall(queries, 10, ids_of(best));
  if (recall < 0.5) throw std::runtime_error("recall is only " + std::to_string(recall));

  const std::size_t filled = bytes_of(index);
  std::visit([](auto& held) { held.reset(); }, index);
  measured.counters["bytes_per_vector"] =
      static_cast<double>(filled - bytes_of(index)) / measured.items;
  return measured;
}

}  // namespace plesio::perf
