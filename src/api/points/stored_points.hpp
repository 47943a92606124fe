#pragma once

#include <memory>
#include <string>

#include <plesio/detail/point_request.hpp>
#include <plesio/detail/search/metric.hpp>
#include <plesio/detail/search/periodicity.hpp>
#include "tree/keyed_tree.hpp"

namespace plesio::detail {

template <class Scalar>
struct StoredPoints {
  std::shared_ptr<void> memory;  // All that the members below point to.
  size_t bytes = 0;
  Clouds<Scalar> clouds;  // In the caller's order, and inside a PeriodicBox.
  bool has_tree = false;
  KeyedTree<Scalar> tree;
  Boundary boundary;
  Periodicity<Scalar> periodicity;  // Of a cell.
  PointMetric<Scalar> metric;       // Under L2.
  const int32_t* faults = nullptr;  // See Input.
  bool is_audited = false;          // Otherwise each search must look for faults.
};

}  // namespace plesio::detail
