// Shapes and callbacks as plain data: what the headers hand to the library.
#pragma once

#include <plesio/detail/point_request.hpp>
#include <plesio/detail/shapes/packets.hpp>
#include <plesio/shape_options.hpp>

namespace plesio::detail::shapes {

struct ShapeSet {
  QueryForm form = QueryForm::shapes;
  Kind kind = Kind::boxes;
  PointSet first = {};   // Points, vertices, centers or low corners.
  PointSet second = {};  // High corners.
  Array values = {};     // Corner indices, or radii.
  double radius = 0;     // Of all spheres, if they have no radii.
};

/// What a ShapeIndex owns.
template <class Scalar>
struct StoredShapes;

/// The caller's code for `for_each_match`. A host calls it, and a GPU has it launch itself.
template <class Scalar>
struct OverlapCallback {
  const void* exec = nullptr;
  const void* body = nullptr;
  Next (*call)(const void* body, const Match<Scalar>& match) = nullptr;
  void (*launch)(const OverlapCallback& self, const ShapeSearch<Scalar>& search, Pairing pairing,
                 Backend backend) = nullptr;
};

/// The questions about a closed surface, which have one value for each point.
enum class Enclosure { contains, signed_distance, winding_number };

struct IndexFacts {
  std::int64_t size = 0;
  int dimensions = 0;
  std::size_t bytes = 0;
  Cell cell;
};

template <class Scalar>
IndexFacts facts_of(const StoredShapes<Scalar>* stored);

}  // namespace plesio::detail::shapes
