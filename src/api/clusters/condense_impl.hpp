// Defines ClusterApi::condense: HDBSCAN.
#pragma once

#include "api/clusters/span_impl.hpp"
#include "clusters/condense.hpp"

namespace plesio::detail {
namespace clusters {

/// Fills `all`, from its dendrogram on. Returns, for each cluster, the chosen one that it lies in.
template <class Device, class Scalar>
const int32_t* condense_and_choose(const Device& device, Scratch& scratch, Condensing<Scalar>& all,
                                   void* spare) {
  using Atomics = typename Device::Atomics;
  const int32_t points = all.tree.points;
  const int32_t edges = all.tree.edges;
  device.clear(all.weights, edges * sizeof(int32_t));
  device.for_each("plesio::weigh_edges", points, WeighEdges<Scalar, Atomics>{all});
  device.for_each("plesio::hang_small_edges", edges, HangSmallEdges<Scalar>{all});
  device.for_each("plesio::find_falls", points, FindFalls<Scalar, Atomics>{all});
  device.for_each("plesio::hang_large_edges", edges + int64_t{1}, HangLargeEdges<Scalar>{all});
  device.scan(all.tops_before, edges + int64_t{1}, spare);

  const int32_t count = device.read(all.tops_before + edges);
  if (count == 0) return nullptr;
  const size_t bytes = count * sizeof(CondensedCluster);
  int32_t* chosen = scratch.carve([&](Carver& carver) {
    all.clusters = carver.take<CondensedCluster>(count);
    return carver.take<int32_t>(count);
  });
  device.clear(all.clusters, bytes);
  device.for_each("plesio::date_clusters", edges, DateClusters<Scalar, Atomics>{all});
  device.for_each("plesio::sum_lives", edges, SumLives<Scalar, Atomics>{all});
  std::vector<CondensedCluster> copies(Device::is_host ? 0 : count);
  if (!Device::is_host) device.download(copies.data(), all.clusters, bytes);
  device.wait();
  const std::span<const CondensedCluster> clusters(Device::is_host ? all.clusters : copies.data(),
                                                   count);
  device.upload(chosen, choose_clusters(clusters).data(), count * sizeof(int32_t));
  return chosen;
}

}  // namespace clusters

template <class Device, class Scalar>
void ClusterApi<Device, Scalar>::condense(const Device& device, const PointSet& points,
                                          int64_t min_cluster_size, const HierarchyOptions& options,
                                          const ProvideGroups& provide) {
  using namespace clusters;
  using Atomics = typename Device::Atomics;
  const char* call = device.traits().call;
  const int32_t least_size = check_count(call, "min_cluster_size", min_cluster_size, 2);
  const int32_t min_points =
      check_count(call, "min_points", options.min_points.value_or(least_size), 1);
  const ClusterOptions shared = shared_options(options);
  clusters::Run<Device, Scalar> run(device, points, {}, shared);
  const int32_t rows = run.rows();

  EdgeArrays<Scalar> edges;
  Spanning<Device, Scalar> spanning;
  FindParents<Device> parents;
  Condensing<Scalar> all{.tree = {.points = rows}, .least_size = least_size};
  Numbering<Device> numbering;
  void* spare = nullptr;
  run.scratch().carve([&](Carver& carver) {
    edges = {carver.take<int32_t>(int64_t{2} * rows), carver.take<Scalar>(rows)};
    const auto for_labels = [&] {
      all.weights = carver.take<int32_t>(rows);
      all.upward = carver.take<int32_t>(rows);
      all.tops_before = carver.take<int64_t>(rows + int64_t{1});
      spare = carver.take<std::byte>(device.spare_bytes(rows + int64_t{1}));
      numbering = {carver, device, rows};
    };
    carver.overlay(
        [&] {
          spanning = {carver, run, min_points};
        },
        [&] {
          all.tree.of_points = carver.take<int32_t>(rows);
          all.tree.of_edges = carver.take<int32_t>(rows);
          carver.overlay([&] { parents = {carver, device, rows}; }, for_labels);
        });
  });

  all.tree.edges = spanning.find();
  all.squared_lengths = edges.squared_lengths;
  spanning.write(edges);
  run.report("labels", 0, rows);
  parents.run(device, edges.ends, all.tree);
  const int32_t* chosen = condense_and_choose(device, run.scratch(), all, spare);
  run.report("labels", rows, rows);

  const ChosenMembers<Scalar, Atomics> members{all, chosen};
  const GroupArrays results =
      numbering.run(device, members, [&](int32_t groups) { return provide(rows, groups); });
  if (results.probabilities == nullptr) return;
  device.for_each("plesio::write_probabilities", rows,
                  WriteProbabilities<Scalar, Atomics>{members, results.probabilities});
}

}  // namespace plesio::detail
