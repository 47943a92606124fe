// Calls on shapes from plain arguments to results, on any Device. Every front end enters here.
//
// A front end makes room for results in a function, which runs once the request has passed its
// checks.
#pragma once

#include <functional>
#include <memory>

#include <plesio/detail/shapes/request.hpp>
#include "runtime/faults.hpp"
#include "shapes/rows.hpp"

namespace plesio::detail::shapes {

struct RowCounts {
  int64_t queries;
  int64_t entries;  // One for each query, unless the call makes lists.
  int dimensions;
  int corners;
  bool is_periodic;
};

/// Throws Error unless the index is built.
template <class Scalar>
const StoredShapes<Scalar>& require_built(const char* call, const StoredShapes<Scalar>* stored);

/// `reporting` holds for a call that has a workspace, on a GPU.
template <class Device, class Scalar>
struct ShapeApi {
  using Stored = StoredShapes<Scalar>;
  using Provide = std::function<ShapeRows<Scalar>(const RowCounts&)>;

  void store(const ShapeSet& shapes, const Cell& cell, std::shared_ptr<Stored>& stored) const;
  void refit(Stored* stored, const ShapeSet& shapes) const;

  void closest(const Stored* stored, const PointSet& points, const Radius& max_radius,
               const Provide& provide) const;
  void locate(const Stored* stored, const PointSet& points, const Provide& provide) const;
  void cast(const Stored* stored, const PointSet& origins, const PointSet& directions,
            const CastOptions& options, const Provide& provide) const;
  void overlaps(const Stored* stored, const ShapeSet& queries, const OverlapOptions& options,
                const Provide& provide) const;
  void visit(const Stored* stored, const ShapeSet& queries, const OverlapOptions& options,
             const OverlapCallback<Scalar>& callback) const;
  void enclose(const Stored* stored, Enclosure question, const PointSet& points,
               const std::function<Array(int32_t points)>& provide) const;

  const Device& device;
  Workspace* workspace;
  Reporting reporting;
};

}  // namespace plesio::detail::shapes
