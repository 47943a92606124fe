// Defines ClusterApi::link: friends of friends, and DBSCAN.
#pragma once

#include "api/clusters/api.hpp"
#include "api/clusters/run.hpp"
#include "clusters/dbscan.hpp"

namespace plesio::detail {
namespace clusters {

template <class Device, class Scalar>
void link_members(const Run<Device, Scalar>& run, const Cores<Scalar>& cores,
                  const Links<Scalar>& links) {
  using Atomics = typename Device::Atomics;
  run.walk("plesio::group_leaves", GroupLeaves<Scalar>{links, cores.counts, cores.enough});
  run.walk("plesio::chain_leaves", LinkLeaves<Scalar>{links, true});
  run.device.for_each("plesio::root_labels", run.points().leaves(),
                      RootLabels<Atomics>{{links.parents}, links.labels});
  label_nodes(run.device, run.points(), links.labels);
  run.walk("plesio::link_leaves", LinkLeaves<Scalar>{links, false}, "linking");
}

template <class Device, class Scalar>
void write_cores(const Run<Device, Scalar>& run, const Cores<Scalar>& cores, bool* flags) {
  run.device.clear(flags, run.rows() * sizeof(bool));
  run.device.for_each("plesio::write_cores", run.points().present,
                      WriteCores<Scalar>{cores, flags});
}

}  // namespace clusters

template <class Device, class Scalar>
void ClusterApi<Device, Scalar>::link(const Device& device, const PointSet& points,
                                      const Linkage& linkage, const ClusterOptions& options,
                                      const ProvideGroups& provide) {
  using namespace clusters;
  check_linkage(device.traits().call, linkage);
  clusters::Run<Device, Scalar> run(device, points, {}, options);
  const auto enough = static_cast<int32_t>(linkage.min_points.value_or(1));
  const bool counts = enough > 1;
  Links<Scalar> links{
      limit_of<Scalar>(linkage.radius.value, RadiusRule{.is_key = linkage.radius.is_squared})};
  run.require_few_images(links.limit, counts ? Images::every : Images::nearest);

  Cores<Scalar> cores{run.points(), nullptr, enough};
  int32_t* nearest = nullptr;
  Scalar* keys = nullptr;
  bool* flags = nullptr;
  Numbering<Device> numbering;
  run.scratch().carve([&](Carver& carver) {
    links.parents = carver.take<int32_t>(run.positions());
    links.groups = carver.take<uint32_t>(run.positions());
    links.labels = carver.take<int32_t>(run.points().node_slots());
    nearest = carver.take<int32_t>(run.positions());
    cores.counts = carver.take<int32_t>(counts ? run.positions() : 0);
    keys = carver.take<Scalar>(counts ? run.positions() : 0);
    flags = carver.take<bool>(counts && linkage.shared != nullptr ? run.rows() : 0);
    numbering = {carver, device, run.rows()};
  });

  if (counts) {
    run.walk("plesio::count_neighbors", CountNeighbors<Scalar>{links.limit, enough, cores.counts},
             "counting");
  }
  if (const SharedCores* shared = linkage.shared; counts && shared != nullptr) {
    write_cores(run, cores, flags);
    shared->exchange(flags);
    device.for_each("plesio::adopt_cores", run.points().present,
                    AdoptCores<Scalar>{cores, flags, {shared->first_owned, shared->owned}});
  }
  link_members(run, cores, links);
  if (counts) {
    device.for_each("plesio::choose_borders", int64_t{run.points().leaves()} * fanout,
                    ChooseBorders<Scalar>{cores, nearest, keys});
    run.walk("plesio::find_cores",
             FindStrangers<Scalar>{.labels = links.parents,
                                   .node_labels = links.labels,
                                   .nearest = nearest,
                                   .keys = keys,
                                   .limit = links.limit},
             "borders");
  }
  run.require_no_refusal();

  const GroupArrays results = numbering.run(
      device, LinkedMembers<Scalar, typename Device::Atomics>{run.points(), links, nearest, counts},
      [&](int32_t groups) { return provide(run.rows(), groups); });
  if (results.is_core != nullptr) write_cores(run, cores, results.is_core);
}

}  // namespace plesio::detail
