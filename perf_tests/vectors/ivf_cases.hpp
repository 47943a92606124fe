// What the benchmarks of the inverted indexes build and search.
#pragma once

#include <cstdint>
#include <memory>

#include <plesio/ivf_pq_options.hpp>

#include "support/suite.hpp"

namespace plesio::perf {

struct IvfIndexCase {
  bool operator==(const IvfIndexCase&) const = default;

  std::int64_t vectors = 0;
  std::int64_t lists = 0;
  int subquantizers = 32;  ///< Without any, an IvfFlatIndex.
  int bits = 8;
  Metric metric = Metric::squared_l2;
  PrecomputedTerms terms = PrecomputedTerms::automatic;
  /// Trained for vectors that spread twice as far, so that a few inner lists hold most.
  bool uneven = false;
  int dimensions = 128;
  Storage storage = Storage::float32;
};

struct IvfSearchCase {
  IvfIndexCase index;
  std::int64_t queries = 0;
  std::int64_t k = 10;
  std::int64_t probes = 32;
  double recall = 0;  ///< If given, it chooses the probes.
  bool reranks = false;
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
};

struct IvfBuildCase {
  IvfIndexCase index;
  std::int64_t additions = 1;
  bool from_host = false;
  Backend backend = Backend::automatic;
};

/// The index of the last search, since most cases share theirs with the one before.
using LastIndex = std::shared_ptr<struct BuiltIndex>;

Measurement measure(const IvfSearchCase& c, LastIndex& last, const Timer& timer);

/// Faiss searches the very same lists and codes.
Measurement measure_faiss(const IvfSearchCase& c, LastIndex& last, const Timer& timer);

/// Times training and adding together, and adding alone.
Measurement measure(const IvfBuildCase& c, const Timer& timer);

/// Add these last: the index of their last search stays in memory.
void add_ivf_cases(const Suite& suite);

}  // namespace plesio::perf
