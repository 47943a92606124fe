// Defines the member of ShapeApi that tells inside from outside.
#pragma once

#include <algorithm>
#include <vector>

#include "api/shapes/search_run.hpp"

namespace plesio::detail::shapes {

/// It waits, and takes memory of its own, so that a workspace's blocks serve each call alike.
template <class Device, class Scalar>
Closure find_closure(const Device& device, const StoredShapes<Scalar>& stored) {
  const auto count = static_cast<int32_t>(stored.edges());
  if (count == 0) return {};
  Scratch scratch(device, nullptr);
  const auto [words, other, spare, least_open] = scratch.carve([&](Carver& carver) {
    return std::tuple{
        carver.take<uint64_t>(count + int64_t{1}), carver.take<uint64_t>(count + int64_t{1}),
        carver.take<std::byte>(device.spare_bytes(count + int64_t{1})), carver.take<uint32_t>(1)};
  });
  device.for_each("plesio::hash_edges", count, HashEdges<Scalar>{stored.tree, words});
  const uint64_t* sorted = device.sort(words, other, count, 32, 64, spare);
  auto* counts = reinterpret_cast<int64_t*>(sorted == words ? other : words);
  constexpr uint32_t none = ~0U;
  device.upload(least_open, &none, sizeof none);
  CancelEdges<Scalar, typename Device::Atomics> cancel{stored.tree, sorted, count, counts,
                                                       least_open};
  device.for_each("plesio::cancel_edges", count, cancel);
  device.clear(counts + count, sizeof *counts);
  device.scan(counts, count + int64_t{1}, spare);

  Closure closure{device.read(counts + count)};
  if (const uint32_t edge = device.read(least_open); edge != none) closure.open_edge = edge;
  cancel.rim = stored.rim.edges;
  if (closure.rim_size != 0 && closure.rim_size <= Rim::most_listed)
    device.for_each("plesio::list_rim", count, cancel);
  return closure;
}

template <class Device, class Scalar>
Closure closure_of(const Device& device, const StoredShapes<Scalar>& stored) {
  const std::scoped_lock lock(stored.closure_mutex);
  if (!stored.closure) stored.closure = find_closure(device, stored);
  return *stored.closure;
}

template <class Scalar>
[[noreturn]] void refuse_open(const Device& device, const StoredShapes<Scalar>& stored,
                              uint32_t edge) {
  const auto corners = static_cast<uint32_t>(corners_of(stored.tree.kind));
  std::vector<int32_t> indices(stored.tree.size);
  device.download(indices.data(), stored.tree.indices, indices.size() * sizeof(int32_t));
  const int64_t position =
      std::ranges::find(indices, static_cast<int32_t>(edge / corners)) - indices.begin();
  const auto vertex = [&](uint32_t corner) {
    return device.read(stored.corners + position * corners + corner % corners);
  };
  const std::string part = corners == 2 ? "the end at vertex " + std::to_string(vertex(edge))
                                        : "the edge from vertex " + std::to_string(vertex(edge)) +
                                              " to vertex " + std::to_string(vertex(edge + 1));
  fail(device.traits().call, "the mesh is not closed: ", part, " of ",
       name_of_one(stored.tree.kind), " ", edge / corners,
       " is open; close it, or use winding_number");
}

template <class Device, class Scalar>
void sum_dipoles(const Device& device, SearchRun<Device, Scalar>& run, Dipole* dipoles,
                 const Column<Scalar>& values) {
  const ShapeTree<Scalar>& tree = run.search().tree;
  device.clear(dipoles, run.stored().families() * sizeof(Dipole[fanout]));
  for (int level = 0; level <= tree.top_level(); ++level)
    device.for_each("plesio::fit_dipoles", node_at(tree.size - 1, level) + 1,
                    FitDipoles<Scalar>{tree, dipoles, level});
  run.one_by_one("plesio::sum_dipoles", SumDipoles<Scalar>{dipoles, values});
}

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::enclose(const Stored* stored, Enclosure question,
                                       const PointSet& points,
                                       const std::function<Array(int32_t)>& provide) const {
  SearchRun run(*this, stored, as_set(points), "points");
  const ShapeTree<Scalar>& tree = stored->tree;
  const bool is_solid = corners_of(tree.kind) == 0 || corners_of(tree.kind) > tree.dimensions;
  const bool wants_flags = question == Enclosure::contains;
  if (!stored->can_enclose() && !(is_solid && wants_flags)) {
    fail(run.call(),
         "this needs a surface, of triangles in 3D or segments in 2D, but the index holds ",
         name_of(tree.kind), " in ", tree.dimensions, "D");
  }
  if (question == Enclosure::signed_distance || tree.kind == Kind::spheres)
    run.require_squares_to_fit();
  const Closure closure = is_solid ? Closure{} : closure_of(device, *stored);
  if (closure.open_edge && question != Enclosure::winding_number)
    refuse_open(device, *stored, *closure.open_edge);
  const bool by_dipoles =
      question == Enclosure::winding_number && closure.rim_size > Rim::most_listed;
  const auto [keys, dipoles] = run.scratch().carve([&](Carver& carver) {
    return std::pair{carver.take<Scalar>(question == Enclosure::signed_distance ? run.count() : 0),
                     carver.take<Dipole>(by_dipoles ? int64_t{stored->families()} * fanout : 0)};
  });

  const Array results = provide(run.count());
  check_column(device.traits(), results, wants_flags ? Element::flag : points.coordinates.element,
               run.count());
  const Column<bool> flags{wants_flags ? static_cast<bool*>(results.data) : nullptr,
                           results.stride[0]};
  const Column<Scalar> values{wants_flags ? nullptr : static_cast<Scalar*>(results.data),
                              results.stride[0]};
  if (is_solid) {
    run.in_packets("plesio::locate", Locate<Scalar>{{}, flags});
    return run.report();
  }
  if (by_dipoles) return sum_dipoles(device, run, dipoles, values);
  if (keys != nullptr)
    run.one_by_one("plesio::find_closest",
                   FindClosest<Scalar, false>{ShapeRows<Scalar>{.keys = keys}});
  const CountCrossings<Scalar> visitor{{stored->rim.edges, closure.rim_size}, flags, values, keys};
  shapes::run<Scalar>(device, "plesio::count_crossings",
                      VisitPackets<Scalar, CountCrossings<Scalar>, false>{run.packets(), visitor});
}

}  // namespace plesio::detail::shapes
