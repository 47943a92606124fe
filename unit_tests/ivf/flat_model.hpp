#pragma once

#include "model.hpp"

namespace plesio::test {

/// An IvfFlatIndex, and beside it the same in the plainest way: a flat reference for the rows that
/// each query may meet.
class CheckedIvfFlat {
 public:
  /// Trained briefly on `vectors`, and holding them.
  CheckedIvfFlat(const Vectors& vectors, int lists, const FlatIndexOptions& options = {});

  void add(const Vectors& vectors, const Ids& ids = {}, Placement placement = {});
  void remove(const Ids& ids);

  struct Way {
    const std::vector<bool>* allowed = nullptr;
    Workspace* workspace = nullptr;
    Placement placement = {};
  };

  // Whether every back end and method agrees with the reference.
  testing::AssertionResult finds(const Vectors& queries, int k, int probes, const Way& way) const;
  testing::AssertionResult matches(const Vectors& queries, float bound, int probes,
                                   const Way& way) const;

  TestIvfFlat index;

 private:
  Ids best_lists(const float* vector, int count) const;
  Reference probed_by(const float* query, int probes) const;

  Reference all_;
  Reference centroids_;
  Ids lists_;  // Of each row.
};

}  // namespace plesio::test
