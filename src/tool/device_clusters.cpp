#include "tool/device_clusters.hpp"

#include <plesio/clusters.hpp>

#include "tool/progress_bar.hpp"
#include "tool/transfers.hpp"

namespace plesio::tool {

template <class Scalar>
GroupsRun find_groups(const Device& /*device*/, const Cloud<Scalar>& cloud,
                      const Grouping& grouping, ClusterOptions options) {
  const Execution exec;
  const auto points = upload("plesio::cluster", cloud);
  ProgressBar bar;
  options.progress = [&](const Progress& progress) { bar.show(progress); };

  Stopwatch watch;
  Groups<> groups;
  if (grouping.link) {
    groups = friends_of_friends(exec, points, *grouping.link, options);
  } else if (grouping.radius) {
    groups = dbscan(exec, points, *grouping.radius, grouping.min_points.value_or(1), options);
  } else {
    groups = hdbscan(exec, points, grouping.min_cluster_size.value_or(0),
                     {grouping.min_points, options.cell, options.box, options.backend, nullptr,
                      options.progress});
  }
  return {download(groups.labels), download(groups.sizes), watch.lap()};
}

template <class Scalar>
HistogramRun count_pairs(const Device& /*device*/, const Cloud<Scalar>& cloud,
                         const std::vector<double>& edges, ClusterOptions options) {
  const auto points = upload("plesio::rdf", cloud);
  ProgressBar bar;
  options.progress = [&](const Progress& progress) { bar.show(progress); };
  Stopwatch watch;
  return {download(pair_histogram(Execution(), points, self, edges, options)), watch.lap()};
}

template GroupsRun find_groups(const Device&, const Cloud<float>&, const Grouping&, ClusterOptions);
template GroupsRun find_groups(const Device&, const Cloud<double>&, const Grouping&,
                               ClusterOptions);
template HistogramRun count_pairs(const Device&, const Cloud<float>&, const std::vector<double>&,
                                  ClusterOptions);
template HistogramRun count_pairs(const Device&, const Cloud<double>&, const std::vector<double>&,
                                  ClusterOptions);

}  // namespace plesio::tool
