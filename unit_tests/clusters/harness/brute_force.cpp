// Each definition, spelled out over all pairs. It shares no code with the library.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "clusters/harness/study.hpp"
#include "points/harness/distance.hpp"
#include "points/harness/images.hpp"

namespace plesio::test::clusters {
namespace {

template <class Scalar>
class BruteForce {
 public:
  explicit BruteForce(const Study& study)
      : study_(study),
        problem_(study.problem),
        n_(static_cast<int32_t>(problem_.points.size())),
        images_(problem_.cell, problem_.unskew, problem_.points.dimensions, Norm::l2),
        nearest_(n_, std::vector<double>(n_, infinity)) {
    for (int32_t i = 0; i < n_; ++i) {
      for (int32_t j = 0; j <= i; ++j) {
        double& least = nearest_[i][j];
        const auto keep = [&](double key, bool /*is_shifted*/) { least = std::min(least, key); };
        each_image(problem_.points, i, j, 0, keep);
        if (problem_.cell.is_periodic()) each_image(problem_.points, i, j, least, keep);
        nearest_[j][i] = least;
      }
    }
  }

  Findings run() const {
    Findings findings;
    add_dbscan(findings, "friends", 1);
    findings.erase("friends cores");
    add_dbscan(findings, "dbscan", study_.min_points);
    add_tree(findings, "tree", spanning_tree(1));
    const std::vector<Edge> reachability = spanning_tree(study_.min_points);
    add_tree(findings, "reachability", reachability);
    add_excess_of_mass(findings, reachability, n_, study_.min_cluster_size);
    findings["self pairs"] = histogram(problem_.points, true);
    if (problem_.queries) findings["cross pairs"] = histogram(*problem_.queries, false);
    return findings;
  }

 private:
  double squared(double length) const {
    const auto rounded = static_cast<Scalar>(length);
    return study_.is_squared ? rounded : rounded * rounded;
  }

  /// Calls `visit(key, is_shifted)` for all finite keys up to `limit`, and for some more.
  template <class Visit>
  void each_image(const Rows& from, int64_t i, int64_t j, double limit, const Visit& visit) const {
    const double* a = &from.values[i * from.dimensions];
    const double* b = &problem_.points.values[j * from.dimensions];
    if (!problem_.cell.is_periodic()) {
      const auto key = distance_of<Scalar>(a, b, from.dimensions, Norm::l2, problem_.box);
      if (std::isfinite(key)) visit(key, false);
      return;
    }
    images_.each_within(a, b, std::sqrt(limit), [&](Scalar key, std::array<int32_t, 3> shift) {
      visit(key, shift != std::array<int32_t, 3>{});
    });
  }

  std::vector<double> keys_within(int32_t i, double limit) const {
    std::vector<double> keys;
    for (int32_t j = 0; j < n_; ++j) {
      if (nearest_[i][j] > limit) continue;
      each_image(problem_.points, i, j, limit, [&](double key, bool /*is_shifted*/) {
        if (key <= limit) keys.push_back(key);
      });
    }
    return keys;
  }

  double core_distance(int32_t i, int64_t k) const {
    const bool repeats = problem_.cell.is_periodic() && nearest_[i][i] == 0;
    double limit = repeats ? 0x1p-8 : infinity;
    std::vector<double> keys = keys_within(i, limit);
    while (repeats && std::ssize(keys) < k) keys = keys_within(i, limit *= 4);
    std::ranges::sort(keys);
    return std::ssize(keys) < k ? infinity : keys[k - 1];
  }

  void add_dbscan(Findings& findings, const std::string& call, int64_t min_points) const {
    const double limit =
        std::min<double>(squared(study_.radius), std::numeric_limits<Scalar>::max());
    std::vector<double>& is_core = findings[call + " cores"];
    for (int32_t i = 0; i < n_; ++i)
      is_core.push_back(std::ssize(keys_within(i, limit)) >= min_points ? 1 : 0);

    std::vector<int32_t> groups(n_, -1);
    for (int32_t seed = 0; seed < n_; ++seed) {
      if (is_core[seed] == 0 || groups[seed] >= 0) continue;
      groups[seed] = seed;
      for (std::vector<int32_t> open = {seed}; !open.empty();) {
        const int32_t i = open.back();
        open.pop_back();
        for (int32_t j = 0; j < n_; ++j) {
          if (is_core[j] == 0 || groups[j] >= 0 || nearest_[i][j] > limit) continue;
          groups[j] = seed;
          open.push_back(j);
        }
      }
    }
    for (int32_t i = 0; i < n_; ++i) {
      double least = infinity;
      for (int32_t j = 0; j < n_ && is_core[i] == 0; ++j) {
        if (is_core[j] == 0 || nearest_[i][j] > limit || nearest_[i][j] >= least) continue;
        least = nearest_[i][j];
        groups[i] = groups[j];
      }
    }
    add_groups(findings, call, groups);
  }

  /// Prim's algorithm, started again wherever no finite edge leads on.
  std::vector<Edge> spanning_tree(int64_t min_points) const {
    std::vector<double> cores(n_);
    for (int32_t i = 0; i < n_; ++i) cores[i] = core_distance(i, min_points);
    std::vector<Edge> best(n_, {infinity, 0, 0});
    std::vector<int32_t> left(n_);
    std::iota(left.begin(), left.end(), 0);
    std::vector<Edge> tree;
    while (!left.empty()) {
      const auto next = std::ranges::min_element(left, {}, [&](int32_t j) { return best[j]; });
      const int32_t i = *next;
      left.erase(next);
      if (best[i].squared_length < infinity) tree.push_back(best[i]);
      for (const int32_t j : left) {
        best[j] = std::min(best[j], {std::max({nearest_[i][j], cores[i], cores[j]}), std::min(i, j),
                                     std::max(i, j)});
      }
    }
    std::ranges::sort(tree);
    return tree;
  }

  static void add_tree(Findings& findings, const std::string& call, const std::vector<Edge>& tree) {
    std::vector<double>& ends = findings[call + " edges"];
    std::vector<double>& lengths = findings[call + " lengths"];
    for (const Edge& edge : tree) {
      ends.insert(ends.end(), {1.0 * edge.lesser, 1.0 * edge.greater});
      lengths.push_back(edge.squared_length);
    }
  }

  /// Among the points themselves it meets each pair from both ends, for a half each time.
  std::vector<double> histogram(const Rows& queries, bool is_self) const {
    std::vector<double> edges = study_.edges;
    for (double& edge : edges) edge = squared(edge);
    std::vector<double> counts(edges.size() - 1);
    for (int64_t i = 0; i < queries.size(); ++i) {
      for (int64_t j = 0; j < n_; ++j) {
        if (is_self && nearest_[i][j] > edges.back()) continue;
        each_image(queries, i, j, edges.back(), [&](double key, bool is_shifted) {
          if (key < edges.front() || key >= edges.back() || (is_self && i == j && !is_shifted))
            return;
          counts[std::ranges::upper_bound(edges, key) - edges.begin() - 1] += is_self ? 0.5 : 1;
        });
      }
    }
    return counts;
  }

  const Study& study_;
  const Problem& problem_;
  int32_t n_;
  Images<Scalar> images_;
  std::vector<std::vector<double>> nearest_;  // The key of the nearest image, or infinity.
};

}  // namespace

Findings brute_force(const Study& study) {
  return study.problem.precision == Precision::float32 ? BruteForce<float>(study).run()
                                                       : BruteForce<double>(study).run();
}

}  // namespace plesio::test::clusters
