// All the calls for clusters on one cloud, as plain data.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "points/harness/problem.hpp"

namespace plesio::test::clusters {

struct Study {
  Problem problem;  ///< Its queries, if any, serve a second histogram.
  double radius = 0;
  int64_t min_points = 1;
  int64_t min_cluster_size = 2;
  std::vector<double> edges = {0, 1};
  bool is_squared = false;  ///< The radius and the edges are given as their squares.
};

/// By name, such as "dbscan labels". Every result fits a double.
using Findings = std::map<std::string, std::vector<double>>;

Study random_study(int seed, int64_t most_points = 1100);

/// Adds the labels, sizes and first points of a call. Equal `groups` share a label, but for -1.
void add_groups(Findings& findings, const std::string& call, const std::vector<int32_t>& groups);

struct Edge {
  auto operator<=>(const Edge&) const = default;

  double squared_length;
  int32_t lesser;
  int32_t greater;
};

/// Adds the results of HDBSCAN, unless rounding could decide between two choices of clusters.
void add_excess_of_mass(Findings& findings, const std::vector<Edge>& tree, int32_t points,
                        int64_t min_cluster_size);

Findings brute_force(const Study& study);
Findings run(const Study& study, Backend backend);

/// Empty if all that is expected was found.
std::string first_difference(const Findings& found, const Findings& expected);

}  // namespace plesio::test::clusters
