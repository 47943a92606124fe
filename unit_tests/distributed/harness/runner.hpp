// The bridge from tests without Kokkos to the distributed calls, and to the local calls that they
// must equal.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include <plesio/pair_options.hpp>
#include <plesio/vector_options.hpp>
#include "distributed/harness/partition.hpp"
#include "distributed/harness/world.hpp"

namespace plesio::test {

/// Holds a distributed index, a local index of all points, and results that every search reuses.
class IndexRunner {
 public:
  virtual ~IndexRunner() = default;

  /// For this rank's queries, with each point's number among all in place of its rank and index.
  virtual Answer answer(const Question& question) = 0;

  /// For all queries.
  virtual Answer answer_alone(const Question& question) = 0;

  virtual const distributed::Communicator& communicator() const = 0;
};

std::unique_ptr<IndexRunner> make_index_runner(const Divided& divided,
                                               const Settings& settings = {});

/// An owned particle and an image of another, by their numbers among all.
struct NumberedPair {
  auto operator<=>(const NumberedPair&) const = default;

  int64_t i;
  int64_t j;
  std::array<int32_t, 3> shift;
  double squared_distance;
};

struct HaloAnswer {
  std::vector<int64_t> ghosts;      ///< Their numbers among all.
  std::vector<NumberedPair> pairs;  ///< From a NeighborList with those ghosts, sorted.
  std::vector<int32_t> copies;      ///< For each owned particle, 1 << rank summed over its ghosts.
};

HaloAnswer exchange_halo(const Divided& divided, double cutoff, const Settings& settings);

/// Particles with a radius each.
struct SizedProblem {
  Divided divided;
  std::vector<double> radii;  ///< Of all particles.
  PairOptions options;
};

HaloAnswer exchange_halo(const SizedProblem& problem, const Settings& settings);

/// This rank's pairs from a NeighborList of all particles, sorted.
std::vector<NumberedPair> pairs_alone(const SizedProblem& problem);

/// Vectors with their numbers among all, divided by `repeats`, as ids.
struct ShardProblem {
  Divided divided;
  Metric metric = Metric::squared_l2;
  int64_t k = 0;
  int64_t probes = 0;  ///< Zero for a FlatIndex.
  int64_t repeats = 1;
  bool keeps_codes = true;  ///< With probes.
};

struct ShardAnswer {
  std::vector<int64_t> ids;
  std::vector<float> values;
  std::vector<int32_t> counts;
  std::vector<int32_t> ranks = {};
};

/// For this rank's queries.
ShardAnswer search_shards(const ShardProblem& problem, const Settings& settings);

/// The same from one index of all vectors, without ranks.
ShardAnswer search_one_index(const ShardProblem& problem);

/// Whether Kokkos takes a GPU's memory from `cudaMallocAsync`.
bool has_pooled_memory();

}  // namespace plesio::test
