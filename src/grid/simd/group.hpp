// Consecutive particles that are close enough together to look for runs as one.
#pragma once

#include <optional>

#include "grid/rows.hpp"

namespace plesio::detail::pairs {

/// A RunFinder's Seeker. Its members have whole rows, and are of one structure.
template <class Real, bool Plain>
class ParticleGroup {
 public:
  using Filter = PairFilter<Real, true, Plain>;

  explicit ParticleGroup(const SortedParticles<Real>& sorted) : sorted_(sorted) {}

  /// Takes as many of the tasks from `first` up to `end` as suit each other, which may be none.
  void form(int64_t first, int64_t end) {
    const int most = sorted_.tree.nodes != nullptr ? most_members : most_members / 2;
    for (size_ = 0; size_ < smaller<int64_t>(most, end - first); ++size_) {
      const Task task = sorted_.task(first + size_);
      if (task.parts() != 1) break;
      const Filter& member = members_[size_].emplace(sorted_, task.place);
      if (!admit(member)) break;
    }
    if (size_ == 0) return;
    const auto &low = bounds_.low, &high = bounds_.high;
    center_ = plus(low, times(Real{0.5}, minus(high, low)));
    // It covers the roundings that a box adds to a point's.
    const Real margin =
        sorted_.grids[structure()].bin_margin + sorted_.tree.relative_margin * bounds_.most_reach;
    const auto half = [&](int c) {
      return larger(high[c] - center_[c], center_[c] - low[c]) + margin;
    };
    extent_.half = {half(0), half(1), half(2)};
  }

  int size() const { return size_; }
  const Filter& member(int k) const { return *members_[k]; }
  const Filter& largest_member() const { return member(largest_); }

  const Vector3<Real>& self() const { return center_; }
  BoxExtent<Real> extent() const { return extent_; }
  int structure() const { return member(0).structure(); }
  ReachRule<Real> radius_rule() const { return largest_member().radius_rule(); }
  Real reach_to_types(Real set) const { return member(0).reach_to_types(set); }

  Real reach_into(int level) const {
    if (sorted_.rules.reach.types == 0) return largest_member().reach_into(level);
    Real reach = 0;
    for (int k = 0; k < size_; ++k) reach = larger(reach, member(k).reach_into(level));
    return reach;
  }

  /// Types that barely reach into a fine level would search far more of its pencils as a box.
  bool suits_all_levels() const {
    if (sorted_.rules.reach.types == 0 || sorted_.tree.nodes != nullptr) return true;
    for (int64_t level = 0; level < sorted_.level_count; ++level) {
      const Grid<Real>& grid =
          sorted_.grids[level * sorted_.rules.snapshot.structures + structure()];
      const Real searched =
          reach_into(static_cast<int>(level)) + smaller(grid.y.width, grid.z.width);
      if (larger(extent_.half.y, extent_.half.z) > longest_side * searched) return false;
    }
    return true;
  }

 private:
  static constexpr int most_members = 16;
  /// In a member's reach to its like: the longest side of the box, and the longest such reach.
  static constexpr Real longest_side = 3;
  static constexpr Real longest_reach = 2;

  struct Bounds {
    Vector3<Real> low, high;
    Real least_reach, most_reach;
  };

  bool admit(const Filter& joining) {
    const bool needs_one_type = sorted_.tree.nodes != nullptr && sorted_.rules.reach.types != 0;
    if (joining.is_blurred() || (needs_one_type && joining.size() != member(0).size()))
      return false;
    const Site<Real>& site = joining.self();
    const Real reach = joining.reach_to_like();
    Bounds grown{{site.x, site.y, site.z}, {site.x, site.y, site.z}, reach, reach};
    if (size_ != 0) {
      const auto& [low, high, least_reach, most_reach] = bounds_;
      grown = {{smaller(low.x, site.x), smaller(low.y, site.y), smaller(low.z, site.z)},
               {larger(high.x, site.x), larger(high.y, site.y), larger(high.z, site.z)},
               smaller(least_reach, reach),
               larger(most_reach, reach)};
    }
    const Vector3<Real> sides = minus(grown.high, grown.low);
    if (larger(sides.x, larger(sides.y, sides.z)) > longest_side * grown.least_reach ||
        grown.most_reach > longest_reach * grown.least_reach ||
        joining.structure() != structure()) {
      return false;
    }
    bounds_ = grown;
    if (size_ == 0 || joining.size() > largest_member().size()) largest_ = size_;
    return true;
  }

  const SortedParticles<Real>& sorted_;
  std::optional<Filter> members_[most_members];
  int size_ = 0;
  int largest_ = 0;
  Bounds bounds_ = {};
  Vector3<Real> center_;
  BoxExtent<Real> extent_;
};

}  // namespace plesio::detail::pairs
