// The edges of a batch of structures, for plesio.torch.
#include <nanobind/stl/optional.h>

#include "api/edges/api.hpp"
#include "python/call.hpp"

namespace plesio::python {
namespace {

using namespace pairs;

void find_edges(const Place& place, const char* call, const Borrowed& positions,
                const Borrowed& cells, const Borrowed& periodic, int axes, const Borrowed& offsets,
                const Borrowed& batch, int64_t structures, double cutoff, bool half, bool strict,
                std::optional<int64_t> capacity, std::optional<int64_t> max_neighbors,
                std::optional<double> tie_tolerance, const nb::callable& reserve) {
  const auto reserve_edges = [&](int64_t edges, int width) {
    const std::vector<void*> arrays = reserve_arrays(reserve, edges);
    return EdgeArrays{{static_cast<int64_t*>(arrays.at(0)), static_cast<int64_t*>(arrays.at(1)),
                       static_cast<int64_t*>(arrays.at(2)), arrays.at(3), nullptr, width},
                      static_cast<bool*>(arrays.at(4)),
                      static_cast<int64_t*>(arrays.at(5))};
  };
  Call(place, call).run([&](const auto& on) {
    const StructureViews views{cells, periodic, offsets, batch,
                               batch.given() ? std::optional(structures) : std::nullopt};
    const EdgeOptions options{.cutoff = cutoff,
                              .capacity = capacity,
                              .max_neighbors = max_neighbors,
                              .tie_tolerance = tie_tolerance,
                              .half = half,
                              .strict = strict,
                              .workspace = on.workspace};
    search_edges(on.device,
                 {{.coordinates = positions}, views, options, axes, Reporting::assertion},
                 reserve_edges);
  });
}

}  // namespace

void define_edges(nb::module_& module) {
  module.def("find_edges", find_edges);
}

}  // namespace plesio::python
