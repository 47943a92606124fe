// IVF-PQ in the plainest way, and data for it.
#pragma once

#include "indexes.hpp"

namespace plesio::test {

/// Clusters in a few dimensions, mixed into many, plus noise: like embeddings. Every `seed` draws
/// from the same clusters.
Vectors clustered(int count, int dimensions, std::uint64_t seed = 1, int clusters = 20);

/// Scales and shapes of `clustered` data that strain the bounds of a filter.
std::vector<Vectors> hard_vectors(int count, int dimensions);

Vectors rows_of(const Vectors& vectors, int begin, int end);
Ids ids_below(std::int64_t end);

/// Between `a[i]` and `b[j]`, in double.
double squared_distance(const Vectors& a, std::int64_t i, const Vectors& b, std::int64_t j);

/// The share of `truth`'s ids, k for each query, that `found` has too.
double recall(const Ids& found, const Ids& truth, int k);

/// Enough to give distinct centroids and codewords, where their quality does not matter.
inline TrainOptions brief_training() {
  return {.centroid_iterations = 2, .codebook_iterations = 1, .samples_per_centroid = 4};
}

/// Trained briefly on `vectors`, and holding them.
TestIvf filled_index(const Vectors& vectors, int lists, int subquantizers,
                     const IvfPqIndexOptions& options = {});

/// An empty index with the centroids and codewords of another, which rounds as the docs say.
class Model {
 public:
  explicit Model(const TestIvf& index);

  void add(const Vectors& vectors, const Ids& ids = {});
  std::int64_t remove(const Ids& ids);

  Ids list_sizes() const;
  Vectors reconstruct(const Ids& ids) const;
  Answer search(const Vectors& queries, int k, int probes,
                const std::vector<bool>* allowed = nullptr) const;

 private:
  struct Coded {
    std::int64_t id;
    std::vector<float> residual;
    float term;
  };

  float key(const float* query, const float* centroid, float coarse, const Coded& coded) const;

  IvfFacts facts_;
  Vectors centroids_;
  Vectors codewords_;
  Reference coarse_;
  std::vector<float> center_;
  std::vector<std::vector<Coded>> lists_;
  std::int64_t next_id_ = 0;
};

}  // namespace plesio::test
