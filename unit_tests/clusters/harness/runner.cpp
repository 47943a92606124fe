#include <plesio/clusters.hpp>
#include <plesio/workspace.hpp>

#include "clusters/harness/study.hpp"
#include "support/views.hpp"

namespace plesio::test::clusters {
namespace {

void add_results(Findings& findings, const std::string& call, const Groups<Memory>& groups) {
  findings[call + " labels"] = to_vector_of<double>(groups.labels);
  findings[call + " sizes"] = to_vector_of<double>(groups.sizes);
  findings[call + " first points"] = to_vector_of<double>(groups.first_points);
  findings[call + " cores"] = to_vector_of<double>(groups.is_core);
  findings[call + " probabilities"] = to_vector_of<double>(groups.probabilities);
}

template <class Scalar>
void add_results(Findings& findings, const std::string& call,
                 const SpanningTree<Scalar, Memory>& tree) {
  findings[call + " edges"] = to_vector_of<double>(tree.edges);
  findings[call + " lengths"] = to_vector_of<double>(tree.squared_lengths);
}

/// The calls share a workspace, so that each starts on the leavings of another.
template <class Scalar>
Findings run_in(const Study& study, Backend backend) {
  const Space exec;
  const Problem& problem = study.problem;
  const auto view_of = [](const Rows& rows) {
    return to_view<Scalar**>(rows.values, rows.size(), rows.dimensions);
  };
  const auto points = view_of(problem.points);
  Workspace own_workspace;
  Workspace* workspace = shared_workspace_or(&own_workspace);
  const ProgressCallback progress =
      problem.points.size() % 2 == 0 ? ProgressCallback() : [](const Progress& /*slices*/) {};
  const ClusterOptions options{problem.cell, problem.box, backend, workspace, progress};
  const HierarchyOptions plain{{}, problem.cell, problem.box, backend, workspace, progress};
  HierarchyOptions mutual = plain;
  mutual.min_points = study.min_points;
  const DeviceRadius radius = study.is_squared ? DeviceRadius(squared(study.radius)) : study.radius;
  const BinEdges edges = study.is_squared ? BinEdges(squared(study.edges)) : study.edges;

  Findings findings;
  add_results(findings, "hdbscan", hdbscan(exec, points, study.min_cluster_size, mutual));
  add_results(findings, "friends", friends_of_friends(exec, points, radius, options));
  add_results(findings, "dbscan", dbscan(exec, points, radius, study.min_points, options));
  add_results(findings, "tree", spanning_tree(exec, points, plain));
  add_results(findings, "reachability", spanning_tree(exec, points, mutual));
  findings["self pairs"] = to_vector_of<double>(pair_histogram(exec, points, self, edges, options));
  if (problem.queries) {
    findings["cross pairs"] = to_vector_of<double>(
        pair_histogram(exec, points, view_of(*problem.queries), edges, options));
  }
  return findings;
}

}  // namespace

Findings run(const Study& study, Backend backend) {
  return study.problem.precision == Precision::float32 ? run_in<float>(study, backend)
                                                       : run_in<double>(study, backend);
}

}  // namespace plesio::test::clusters
