#include "vectors/ivf_cases.hpp"

#include <algorithm>
#include <string>

#include "tool/io/strings.hpp"

namespace plesio::perf {
namespace {

/// The vectors, a flat index for the true neighbors, the codes and a capped workspace.
double needed_bytes(const IvfIndexCase& c) {
  const auto vectors = static_cast<double>(c.vectors);
  return vectors * ((c.uneven || c.subquantizers == 0 ? 16 : 10) * c.dimensions + 256) +
         std::min(0x1p30, 1e4 * vectors);
}

class IvfCases {
 public:
  explicit IvfCases(const Suite& suite) : suite_(suite) {}

  void add_builds() const {
    const auto add = [&](const std::string& row, const IvfBuildCase& c) {
      suite_.add("ivf build", row, to_string(c.backend), needed_bytes(c.index),
                 [c](const Timer& timer) { return measure(c, timer); });
    };
    for (const Backend backend : suite_.backends()) {
      add(count_name(index_.vectors) + " vectors", {.index = index_, .backend = backend});
    }
    if (suite_.is_quick) return;
    add("IVF-Flat", {.index = whole(), .backend = fastest_});
    add("in 100 additions", {.index = index_, .additions = 100, .backend = fastest_});
    if (!suite_.device.is_host) {
      add("from host memory", {.index = index_, .from_host = true, .backend = fastest_});
    }
    add(count_name(larger().vectors) + " vectors", {.index = larger(), .backend = fastest_});
  }

  void add_searches() const {
    add_row(count_name(queries_) + " queries", {index_, queries_});
    add_row("one query", {index_, 1});
    add_row("8 probes", {.index = index_, .queries = queries_, .probes = 8});
    add_row("k=100", {.index = index_, .queries = queries_, .k = 100});
    if (suite_.is_quick) return;
    add_row("re-ranked", {.index = index_, .queries = queries_, .reranks = true});
    const auto add_variant = [&](const std::string& row, const auto& change) {
      IvfIndexCase index = index_;
      change(index);
      add_row(row, {index, queries_});
    };
    add_variant("no precomputed terms", [](auto& c) { c.terms = PrecomputedTerms::never; });
    add_variant("inner product", [](auto& c) { c.metric = Metric::inner_product; });
    add_variant("64 subquantizers of 4 bits", [](auto& c) { c.subquantizers = 64, c.bits = 4; });
    add_variant("d=768, 192 bytes", [](auto& c) { c.dimensions = 768, c.subquantizers = 192; });
    add_variant("uneven lists", [](auto& c) { c.uneven = true; });
    add_variant(count_name(4 * index_.lists) + " lists", [](auto& c) { c.lists *= 4; });
    add_row(count_name(larger().vectors) + " vectors", {larger(), queries_});
  }

  void add_sweep() const { add_sweep("ivf", {.index = index_}); }

  void add_whole_vectors() const {
    const auto add_recall = [&](const std::string& row, const IvfIndexCase& index,
                                std::int64_t queries, std::int64_t k = 10) {
      add_row(row, {.index = index, .queries = queries, .k = k, .recall = 0.99}, "ivf flat");
    };
    add_recall("d=128", whole(), queries_);
    if (suite_.is_quick) return;
    add_recall("d=128, one query", whole(), 1);
    add_recall("d=128, k=100", whole(), queries_, 100);
    for (const std::int64_t part : {32, 8, 2}) {
      add_row(io::concat("d=128, ", index_.lists / part, " probes"),
              {.index = whole(), .queries = queries_, .probes = index_.lists / part}, "ivf flat");
    }
    add_recall("d=128, half", whole(128, Storage::float16), queries_);
    add_recall("d=768", whole(768), queries_);
    add_recall("d=768, half", whole(768, Storage::float16), queries_);
    add_sweep("ivf flat", {.index = whole(), .probes = 8});
  }

 private:
  IvfIndexCase larger() const { return {10 * index_.vectors, index_.lists}; }

  IvfIndexCase whole(int dimensions = 128, Storage storage = Storage::float32) const {
    return {.vectors = index_.vectors,
            .lists = index_.lists,
            .subquantizers = 0,
            .dimensions = dimensions,
            .storage = storage};
  }

  void add_sweep(const char* name, IvfSearchCase c) const {
    for (const Backend backend : suite_.backends()) {
      for (const std::int64_t queries : suite_.half_decades(1, 10 * queries_)) {
        for (const Method method : {Method::automatic, Method::gemm, Method::brute_force}) {
          const bool has_choice = backend == Backend::native || c.index.subquantizers == 0;
          if (!has_choice && method != Method::automatic) continue;
          c.queries = queries;
          c.backend = backend;
          c.method = method;
          add(sweep_name(name, "queries", backend), count_name(queries), to_string(method), c);
        }
      }
    }
  }

  void add(const std::string& table, const std::string& row, const std::string& column,
           const IvfSearchCase& c) const {
    suite_.add(table, row, column, needed_bytes(c.index),
               [c, last = last_](const Timer& timer) { return measure(c, *last, timer); });
  }

  void add_row(const std::string& row, IvfSearchCase c, const std::string& table = "ivf") const {
    for (const Backend backend : suite_.backends()) {
      c.backend = backend;
      add(table, row, to_string(backend), c);
    }
#if defined(PLESIO_HAVE_FAISS)
    suite_.add(table, row, "Faiss", needed_bytes(c.index),
               [c, last = last_](const Timer& timer) { return measure_faiss(c, *last, timer); });
#endif
  }

  const Suite& suite_;
  const Backend fastest_ = suite_.backends().front();
  const IvfIndexCase index_{suite_.size(1000, 100'000, million), suite_.size(16, 256, 1024)};
  const std::int64_t queries_ = suite_.size(100, 1000, 10'000);
  const std::shared_ptr<LastIndex> last_ = std::make_shared<LastIndex>();
};

}  // namespace

void add_ivf_cases(const Suite& suite) {
  const IvfCases cases(suite);
  cases.add_builds();
  cases.add_searches();
  cases.add_sweep();
  cases.add_whole_vectors();
}

}  // namespace plesio::perf
