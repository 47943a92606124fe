// HDBSCAN from the top down, by cutting a spanning tree at its longest edges.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "clusters/harness/study.hpp"

namespace plesio::test::clusters {
namespace {

/// The points that some edges connect.
struct Part {
  std::vector<int32_t> points;
  double density = infinity;  // At which it divides into the next two.
  int32_t left = -1;
  int32_t right = -1;
};

class Hierarchy {
 public:
  Hierarchy(const std::vector<Edge>& tree, int32_t points, int64_t min_cluster_size)
      : groups(points, -1),
        probabilities(points),
        least_size_(min_cluster_size),
        leaves_at_(points) {
    std::vector<int32_t> tops(points);
    std::iota(tops.begin(), tops.end(), 0);
    for (const int32_t point : tops) parts_.push_back({{point}});
    for (const Edge& edge : tree) {
      Part joined{parts_[tops[edge.lesser]].points, 1 / std::sqrt(edge.squared_length),
                  tops[edge.lesser], tops[edge.greater]};
      const std::vector<int32_t>& more = parts_[joined.right].points;
      joined.points.insert(joined.points.end(), more.begin(), more.end());
      for (const int32_t point : joined.points) tops[point] = static_cast<int32_t>(parts_.size());
      parts_.push_back(joined);
    }
    std::ranges::sort(tops);
    tops.erase(std::unique(tops.begin(), tops.end()), tops.end());
    std::erase_if(tops, [&](int32_t top) { return !is_large(top); });
    for (const int32_t top : tops) choose(top, 0, tops.size() > 1);
  }

  std::vector<int32_t> groups;
  std::vector<double> probabilities;
  bool is_too_close = false;

 private:
  bool is_large(int32_t part) const { return std::ssize(parts_[part].points) >= least_size_; }

  /// Labels the best clusters within one, and returns their stability.
  double choose(int32_t top, double birth, bool may_be_chosen) {
    const Part* last = &parts_[top];
    while (true) {
      for (const int32_t point : last->points) leaves_at_[point] = last->density;
      if (is_large(last->left) == is_large(last->right)) break;
      last = &parts_[is_large(last->left) ? last->left : last->right];
    }
    double own = 0;
    for (const int32_t point : parts_[top].points)
      own += leaves_at_[point] == birth ? 0 : leaves_at_[point] - birth;
    const double below = !is_large(last->left) ? 0
                                               : choose(last->left, last->density, true) +
                                                     choose(last->right, last->density, true);
    is_too_close |= std::abs(own - below) < 1e-7 * own;
    if (own < below || !may_be_chosen) return below;
    for (const int32_t point : parts_[top].points) {
      groups[point] = top;
      const double density = leaves_at_[point];
      probabilities[point] =
          density >= last->density ? 1 : static_cast<float>(density / last->density);
    }
    return own;
  }

  int64_t least_size_;
  std::vector<Part> parts_;
  std::vector<double> leaves_at_;
};

}  // namespace

void add_excess_of_mass(Findings& findings, const std::vector<Edge>& tree, int32_t points,
                        int64_t min_cluster_size) {
  const Hierarchy hierarchy(tree, points, min_cluster_size);
  if (hierarchy.is_too_close) return;
  add_groups(findings, "hdbscan", hierarchy.groups);
  findings["hdbscan probabilities"] = hierarchy.probabilities;
}

}  // namespace plesio::test::clusters
