// What the IVF-PQ benchmarks build and search.
#pragma once

#include <optional>
#include <plesio/flat_index.hpp>
#include <plesio/ivf_pq_index.hpp>

#include "vectors/embeddings.hpp"

namespace plesio::perf {

inline constexpr int dimensions = 128;

struct IndexCase {
  bool operator==(const IndexCase&) const = default;

  std::int64_t vectors = on_host ? 100'000 : 1'000'000;
  int lists = on_host ? 256 : 1024;
  int subquantizers = 32;
  int bits = 8;
  Metric metric = Metric::squared_l2;
  PrecomputedTerms terms = PrecomputedTerms::automatic;
  /// Trained for vectors that spread twice as far, so that a few inner lists hold most.
  bool uneven = false;
};

struct SearchCase {
  IndexCase index = {};
  std::int64_t queries = on_host ? 1000 : 10'000;
  int k = 10;
  int probes = 32;
  bool reranks = false;
  Method method = Method::automatic;
};

inline IvfPqIndex<> empty_index(const IndexCase& c) {
  return {Space(), dimensions, c.lists, c.subquantizers, {c.bits, c.metric, c.terms}};
}

struct Stretch {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { values[i] *= 2; }

  float* values;
};

struct Built {
  explicit Built(const IndexCase& c)
      : settings(c),
        vectors(draw_embeddings(1, c.vectors, dimensions)),
        index(empty_index(c)),
        exact(Space(), dimensions, {c.metric}) {
    const Space exec;
    Vectors training = vectors;
    if (c.uneven) {
      training = draw_embeddings(1, c.vectors, dimensions);
      Kokkos::parallel_for("perf::stretch", Range(0, c.vectors * dimensions),
                           Stretch{training.data()});
    }
    index.train(exec, training);
    index.add(exec, vectors);
    exact.add(exec, vectors);
  }

  IndexCase settings;
  Vectors vectors;
  IvfPqIndex<> index;
  FlatIndex<> exact;
};

/// Keeps the last index, since most cases share theirs with the one before.
class Indexes {
 public:
  const Built& operator[](const IndexCase& c) {
    return last_ && last_->settings == c ? *last_ : last_.emplace(c);
  }

 private:
  std::optional<Built> last_;
};

}  // namespace plesio::perf
