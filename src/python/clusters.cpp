// Friends of friends, DBSCAN, spanning trees, HDBSCAN and pair histograms.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "api/clusters/api.hpp"
#include "python/call.hpp"

namespace plesio::python {
namespace {

/// What all of these calls take.
struct Cloud {
  /// Calls `body(api, device, options)` with a ClusterApi for the place and the precision.
  template <class Body>
  void run(const char* call, const Body& body) const {
    // Reports cut a search into slices, and a CPU sees Ctrl-C without them.
    const ProgressCallback report =
        place.gpu >= 0 || is_watched ? progress_through(progress) : nullptr;
    Call(place, call).run([&](const auto& on) {
      with_precision(is_wide(points), [&](auto zero) {
        body(ClusterApi<DeviceOf<decltype(on)>, decltype(zero)>(), on.device,
             ClusterOptions{cell, {box}, Backend::automatic, on.workspace, report});
      });
    });
  }

  Place place;
  Borrowed points;
  Cell cell;
  std::vector<double> box;
  nb::callable progress;
  bool is_watched;
};

HierarchyOptions with_min_points(const ClusterOptions& options, int64_t min_points) {
  return {min_points,      options.cell,      options.box,
          options.backend, options.workspace, options.progress};
}

auto groups_from(const nb::callable& reserve) {
  return [&reserve](int32_t /*points*/, int32_t groups) {
    const std::vector<void*> arrays = reserve_arrays(reserve, groups);
    return clusters::GroupArrays{
        static_cast<int32_t*>(arrays.at(0)), static_cast<int32_t*>(arrays.at(1)),
        static_cast<int32_t*>(arrays.at(2)), static_cast<bool*>(arrays.at(3)),
        static_cast<float*>(arrays.at(4))};
  };
}

void link(const Cloud& cloud, double radius, bool is_squared, std::optional<int64_t> min_points,
          const nb::callable& reserve) {
  const Linkage linkage{is_squared ? DeviceRadius(squared(radius)) : radius, min_points};
  cloud.run(min_points ? "plesio.dbscan" : "plesio.friends_of_friends",
            [&](auto api, const auto& device, const ClusterOptions& options) {
              api.link(device, {cloud.points}, linkage, options, groups_from(reserve));
            });
}

void span(const Cloud& cloud, int64_t min_points, const nb::callable& reserve) {
  cloud.run("plesio.spanning_tree", [&]<class Device, class Scalar>(ClusterApi<Device, Scalar> api,
                                                                    const Device& device,
                                                                    const ClusterOptions& options) {
    api.span(device, {cloud.points}, with_min_points(options, min_points), [&](int32_t edges) {
      const std::vector<void*> arrays = reserve_arrays(reserve, edges);
      return clusters::EdgeArrays<Scalar>{static_cast<int32_t*>(arrays.at(0)),
                                          static_cast<Scalar*>(arrays.at(1))};
    });
  });
}

void condense(const Cloud& cloud, int64_t min_cluster_size, int64_t min_points,
              const nb::callable& reserve) {
  cloud.run("plesio.hdbscan", [&](auto api, const auto& device, const ClusterOptions& options) {
    api.condense(device, {cloud.points}, min_cluster_size, with_min_points(options, min_points),
                 groups_from(reserve));
  });
}

void bin(const Cloud& cloud, const Borrowed& queries, const std::vector<double>& edges,
         bool are_squared, const Borrowed& counts) {
  cloud.run("plesio.pair_histogram",
            [&](auto api, const auto& device, const ClusterOptions& options) {
              api.bin(device, {cloud.points}, {{queries}, edges, are_squared}, options,
                      [&](int32_t /*bins*/) { return static_cast<int64_t*>(counts.data); });
            });
}

}  // namespace

void define_clusters(nb::module_& module) {
  module.attr("most_bins") = most_bins;
  nb::class_<Cloud>(module, "Cloud")
      .def(nb::init<Place, Borrowed, Cell, std::vector<double>, nb::callable, bool>())
      .def("link", link)
      .def("span", span)
      .def("condense", condense)
      .def("bin", bin);
}

}  // namespace plesio::python
