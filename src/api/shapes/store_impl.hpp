// Defines the members of ShapeApi that change an index.
#pragma once

#include <algorithm>

#include "api/points/audit.hpp"
#include "api/points/checks.hpp"
#include "api/shapes/api.hpp"
#include "api/shapes/input.hpp"
#include "api/shapes/stored.hpp"

namespace plesio::detail::shapes {

template <class Scalar>
struct FetchUnsound {
  PLESIO_INLINE void operator()(int64_t /*item*/) const {
    *unsound = {shapes[index].widened(), {}};
    for (int i = 0; i < corners_of(shapes.kind); ++i)
      unsound->corners[i] = shapes.corners.get(index, i);
  }

  ShapeReader<Scalar> shapes;
  int32_t index;
  UnsoundShape* unsound;
};

/// Waits for a survey, and throws for the first unsound shape. Returns the longest side of its box.
template <class Device, class Scalar>
double conclude_survey(const Device& device, Scratch& scratch, const CheckedSet& checked,
                       const ShapeReader<Scalar>& shapes, const Box<Scalar>* survey) {
  if (checked.count == 0) return 0;
  const Box<Scalar> all = device.read(survey);
  if (all.least_index != largest<int32_t>) {
    auto* unsound = scratch.carve([](Carver& carver) { return carver.take<UnsoundShape>(1); });
    device.for_each("plesio::fetch_unsound", 1,
                    FetchUnsound<Scalar>{shapes, all.least_index, unsound});
    refuse_shape(device.traits(), checked, all.least_index, device.read(unsound));
  }
  return std::max({all.high[0] - all.low[0], all.high[1] - all.low[1], all.high[2] - all.low[2]});
}

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::store(const ShapeSet& shapes, const Cell& cell,
                                     std::shared_ptr<Stored>& stored) const {
  const DeviceTraits& traits = device.traits();
  if (shapes.form != QueryForm::shapes)
    fail(traits.call, "give plesio::boxes, spheres, segments, triangles or tetrahedra");
  const CheckedSet checked = check_set(traits, shapes);
  const int32_t dimensions = checked.first.dimensions;
  const int corners = corners_of(shapes.kind);
  if (cell.is_periodic() && corners != 0)
    fail(traits.call, "only boxes and spheres may be in a periodic cell, not ",
         name_of(shapes.kind));
  const SearchCell steps =
      check_boundary(traits, cell, shapes.first.coordinates.element, Method::tree, checked.first);

  Scratch scratch(device, workspace);
  const ShapeReader<Scalar> reader = read_set<Scalar>(device, scratch, checked);
  CenterOrder<Scalar> order;
  const auto [survey, spare, wrapped] = scratch.carve([&](Carver& carver) {
    // A run of the curve leaves a surface and comes back.
    const bool by_medians = corners != 0 && corners <= dimensions;
    order = CenterOrder<Scalar>{carver, device, checked.count, dimensions, false, by_medians};
    return std::tuple{carver.take<Box<Scalar>>(1), carver.take<std::byte>(device.spare_bytes(1)),
                      carver.take<Scalar>(cell.is_periodic() ? int64_t{3} * checked.count : 0)};
  });
  device.reduce("plesio::survey_shapes", checked.count, SurveyShapes<Scalar>{{}, reader}, survey,
                spare);
  const double size = conclude_survey(device, scratch, checked, reader, survey);

  const auto layout = [&](Carver& carver) {
    return ShapeMemory<Scalar>(carver, device, shapes.kind, dimensions, checked.count,
                               cell.is_periodic());
  };
  const auto next = std::make_shared<Stored>();
  const size_t held = stored ? stored->bytes : 0;
  const size_t needed = measure(layout);
  next->bytes = needed > held ? grown(held, needed) : held;
  next->memory =
      needed > held ? device.allocate(next->bytes, "plesio::ShapeIndex") : stored->memory;
  next->given_cell = cell;
  next->longest_side = size;
  Carver carver(next->memory.get());
  ShapeMemory<Scalar>& memory = *next;
  memory = layout(carver);
  if (cell.is_periodic()) {
    memory.cell = {steps.periodicity<Scalar>(), memory.cell.contents};
    memory.cell.window = &memory.cell.contents->window;
  }

  if (needed <= held) stored.reset();  // If the call is stopped now, the old shapes are gone.
  const ShapeTree<Scalar>& tree = memory.tree;
  device.for_each("plesio::clear_nodes", int64_t{memory.families()} * fanout,
                  ClearNodes<Scalar>{tree});
  device.copy(memory.survey, survey, sizeof *survey);
  device.for_each("plesio::number_positions", int64_t{tree.leaves()} * fanout,
                  NumberPositions<Scalar>{tree, order.sort(device, reader, memory.cell, wrapped)});
  fit_tree(device, memory, reader);
  stored = next;
}

template <class Device, class Scalar>
void ShapeApi<Device, Scalar>::refit(Stored* stored, const ShapeSet& shapes) const {
  const DeviceTraits& traits = device.traits();
  const ShapeTree<Scalar>& tree = require_built(traits.call, stored).tree;
  if (shapes.form != QueryForm::shapes || shapes.kind != tree.kind)
    fail(traits.call, "the index holds ", name_of(tree.kind), "; give those, or call rebuild");
  const CheckedSet checked = check_queries(traits, shapes, tree.dimensions, "the new shapes");
  if (checked.count != tree.size) {
    fail(traits.call, "the index holds ", tree.size, " ", name_of(tree.kind), " but there are now ",
         checked.count, "; call rebuild");
  }

  Scratch scratch(device, workspace);
  Audit audit(device, scratch, reporting, nullptr);
  const ShapeReader<Scalar> reader = read_set<Scalar>(device, scratch, checked);
  device.reduce("plesio::survey_shapes", checked.count, SurveyShapes<Scalar>{{}, reader},
                stored->survey, stored->spare);
  if (audit.waits())
    stored->longest_side = conclude_survey(device, scratch, checked, reader, stored->survey);
  stored->closure.reset();
  fit_tree<Device, Scalar>(device, *stored, reader,
                           audit.waits() ? Reporter<typename Device::Atomics>{} : audit.reporter());
}

}  // namespace plesio::detail::shapes
