// The library's pair searches behind plain types, so that only this runner needs Kokkos.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "pairs/harness/scene.hpp"

namespace plesio::test {

/// A NeighborList on the default execution space.
class AnyList {
 public:
  virtual ~AnyList() = default;

  virtual void build(const Scene& scene) = 0;
  virtual bool needs_rebuild(const Scene& scene) const = 0;
  virtual bool update(const Scene& scene) = 0;

  /// Every entry in the stored order, through a view. Fails the test if the raw arrays disagree.
  virtual std::vector<Found> entries(const Scene& scene) const = 0;
  /// What `for_each_pair` visits, sorted.
  virtual std::vector<Found> pairs_in_reach(const Scene& scene) const = 0;

  virtual bool is_built() const = 0;
  virtual bool stores_shifts() const = 0;
  virtual std::int64_t builds() const = 0;
  virtual std::size_t bytes() const = 0;
};

std::unique_ptr<AnyList> make_list(const PairOptions& options, bool is_double = true);

/// What the search without a list visits, sorted.
std::vector<Found> unlisted_pairs(const Scene& scene, const PairOptions& options);

}  // namespace plesio::test
