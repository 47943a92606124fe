// The k nearest of a single query, at once and on the calling thread: nothing is planned, allocated
// or shared. It raises no overflow and no invalid operation, so its caller need not suspend traps.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <plesio/detail/search/clouds.hpp>
#include <plesio/detail/search/tree.hpp>

namespace plesio::detail {

template <class Scalar>
struct OneQuery {
  const Scalar* coordinates;
  int32_t k;
  double max_radius;
  bool is_squared;
  int32_t first_index;  // Added to each index, and to the -1 that pads them.
  int32_t* indices;
  Scalar* squared_distances;  // May be null.
};

/// For one cloud in open space, under L2. It copies a tree into columns, since a single query would
/// spend much of its time transposing boxes and points.
template <class Scalar>
class OneQuerySearch {
 public:
  static constexpr int most_k = 128;

  /// No distance among coordinates up to this one overflows, and none exceeds four times it.
  static constexpr Scalar most_coordinate = sizeof(Scalar) == 4 ? 0x1p60 : 0x1p500;

  /// 32 siblings. Those that do not exist are empty.
  struct alignas(64) Family {
    Scalar low[3][fanout];
    Scalar high[3][fanout];
    int32_t least_index[fanout];
  };

  /// Absent points are at infinity.
  struct alignas(64) Leaf {
    Scalar coordinates[3][fanout];
    int32_t indices[fanout];
  };

  OneQuerySearch() = default;

  /// Without points, above 3 dimensions or with a coordinate beyond the most, it serves nothing.
  OneQuerySearch(const Tree<Scalar>& tree, const CloudShape& shape);

  bool serves(const Scalar* query, int dimensions, int64_t k) const {
    return !leaves_.empty() && dimensions == dimensions_ && k >= 1 && k <= most_k &&
           std::all_of(query, query + dimensions, is_moderate);
  }

  /// Returns how many neighbors there are.
  int32_t find(const OneQuery<Scalar>& query) const;

  int dimensions() const { return dimensions_; }
  int top_level() const { return top_level_; }
  const Leaf& leaf(int32_t node) const { return leaves_[node]; }

  const Family& children(int level, int32_t parent) const {
    return families_[first_family_[level] + parent];
  }

 private:
  static bool is_moderate(Scalar x) { return std::islessequal(std::abs(x), most_coordinate); }

  std::vector<Leaf> leaves_;
  int top_level_ = 0;
  int dimensions_ = 0;
  std::vector<Family> families_;
  int32_t first_family_[max_levels] = {};  // Of each level.
};

}  // namespace plesio::detail
