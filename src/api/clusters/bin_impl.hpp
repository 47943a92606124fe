// Defines ClusterApi::bin: the pair histogram.
#pragma once

#include "api/clusters/api.hpp"
#include "api/clusters/run.hpp"

namespace plesio::detail {

template <class Device, class Scalar>
void ClusterApi<Device, Scalar>::bin(const Device& device, const PointSet& points,
                                     const Binning& binning, const ClusterOptions& options,
                                     const std::function<int64_t*(int32_t)>& provide) {
  check_edges(device.traits().call, binning.edges);
  clusters::Run<Device, Scalar> run(device, points, binning.queries, options, /*tightens=*/true);
  const auto slots = static_cast<int32_t>(binning.edges.size());
  clusters::BinPairs<Scalar> task{
      .bins = {.slots = slots},
      .limit = limit_of<Scalar>(binning.edges.back(), {true, binning.are_squared}),
      .is_self = !binning.queries.coordinates.given()};
  run.require_few_images(task.limit, clusters::Images::every);

  std::vector<Scalar> edges;
  double below = 0;
  for (const double edge : binning.edges) {
    const auto rounded = converted<Scalar>(smaller<double>(std::fabs(edge), largest<Scalar>));
    const bool overflows = edge > largest<Scalar>;
    edges.push_back(overflows ? infinity<Scalar> : binning.are_squared ? rounded : square(rounded));
    const double distance = binning.are_squared ? std::sqrt(edge) : edge;
    task.widest = larger(task.widest, limit_of<Scalar>(2 * (distance - below), {}));
    below = distance;
  }
  using Cell = typename clusters::Bins<Scalar>::Cell;
  const std::vector<Cell> cells = plan_cells(task.bins, edges);
  const auto [own_edges, own_cells] = run.scratch().carve([&](Carver& carver) {
    task.counts = carver.take<int64_t>(slots);
    return std::pair{carver.take<Scalar>(slots), carver.take<Cell>(std::ssize(cells))};
  });
  device.upload(own_edges, edges.data(), edges.size() * sizeof(Scalar));
  device.upload(own_cells, cells.data(), cells.size() * sizeof(Cell));
  task.bins.edges = own_edges;
  task.bins.cells = own_cells;

  device.clear(task.counts, slots * sizeof(int64_t));
  run.walk("plesio::bin_pairs", task, "pairs");
  run.require_no_refusal();
  device.copy(provide(slots - 1), task.counts + 1, (slots - 1) * sizeof(int64_t));
}

}  // namespace plesio::detail
