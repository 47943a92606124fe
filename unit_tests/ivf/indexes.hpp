// k-means and the indexes on the default execution space, for tests that include no Kokkos header.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <plesio/index_files.hpp>
#include <plesio/ivf_pq_options.hpp>
#include "vectors/test_flat.hpp"

namespace plesio::test {

/// A View, as options take it.
struct Placed {
  Placed(const Vectors& vectors, Placement placement = {});
  /// Codebooks: the vectors in `books` equal groups.
  Placed(const Vectors& codewords, int books, Placement placement);
  /// A bitset.
  explicit Placed(const std::vector<bool>& bits);

  std::shared_ptr<void> memory;
  detail::Array array;
};

struct FoundClusters {
  Vectors centroids;
  Ids labels;
};

FoundClusters run_kmeans(const Vectors& vectors, std::int64_t k, const KMeansOptions& options = {},
                         Placement placement = {});

struct IvfFacts {
  bool operator==(const IvfFacts&) const = default;

  std::int64_t size;
  int dimensions;
  int lists;
  int subquantizers;
  int bits;
  Metric metric;
  bool is_trained;
  bool has_terms;
  Ids list_sizes;
};

class TestIvf {
 public:
  TestIvf(std::int64_t dimensions, std::int64_t lists, std::int64_t subquantizers,
          const IvfPqIndexOptions& options = {});
  static TestIvf load(const Path& path, const LoadOptions& options = {});

  IvfFacts facts() const;
  std::size_t bytes() const;
  Vectors centroids() const;
  Vectors codewords() const;

  void train(const Vectors& vectors, const TrainOptions& options = {}, Placement placement = {});
  void add(const Vectors& vectors, const Ids& ids = {}, const AddOptions& options = {},
           Placement placement = {});
  std::int64_t remove(const Ids& ids, const UpdateOptions& options = {}, Placement placement = {});
  void reset();

  Vectors reconstruct(const Ids& ids, const UpdateOptions& options = {}) const;
  Answer search(const Vectors& queries, std::int64_t k, std::int64_t probes,
                const IvfPqSearchOptions& options = {}, Placement placement = {}) const;
  /// Without `vectors`, it takes those that the options re-rank by.
  std::optional<std::int64_t> probes_for(const Vectors& queries, int k, double recall,
                                         const Vectors* vectors,
                                         const IvfPqSearchOptions& options = {},
                                         Placement placement = {}) const;
  void save(const Path& path, FileFormat format = FileFormat::plesio) const;

  /// Whether every back end, and every method that it has for this index, gives `expected`.
  testing::AssertionResult always_finds(const Answer& expected, const Vectors& queries, int k,
                                        int probes, IvfPqSearchOptions options = {},
                                        Placement placement = {}) const;

 private:
  TestIvf() = default;

  struct Index;
  std::shared_ptr<Index> index_;
};

/// Trains, fills and saves an index of TestIvf's arguments on one thread of the host.
void build_serially(const Vectors& vectors, int lists, int subquantizers,
                    const IvfPqIndexOptions& options, const TrainOptions& training,
                    const Path& path);

class TestIvfFlat {
 public:
  TestIvfFlat(std::int64_t dimensions, std::int64_t lists, const FlatIndexOptions& options = {});
  static TestIvfFlat load(const Path& path, const LoadOptions& options = {});

  FlatIndexOptions options() const;
  Ids list_sizes() const;
  Vectors centroids() const;

  void train(const Vectors& vectors, const TrainOptions& options = {}, Placement placement = {});
  void add(const Vectors& vectors, const Ids& ids = {}, const AddOptions& options = {},
           Placement placement = {});
  std::int64_t remove(const Ids& ids);
  void reset();

  Vectors reconstruct(const Ids& ids) const;
  Answer search(const Vectors& queries, std::int64_t k, std::int64_t probes,
                const VectorSearchOptions& options = {}, Placement placement = {}) const;
  Answer range_search(const Vectors& queries, double bound, std::int64_t probes,
                      const VectorSearchOptions& options = {}) const;
  std::int64_t probes_for(const Vectors& queries, int k, double recall,
                          const VectorSearchOptions& options = {}) const;
  void save(const Path& path, FileFormat format = FileFormat::plesio) const;

 private:
  TestIvfFlat() = default;

  struct Index;
  std::shared_ptr<Index> index_;
};

/// Allocates for the default execution space as often as `*left` says, and counts it down.
Allocator counted_allocator(int* left);

}  // namespace plesio::test
