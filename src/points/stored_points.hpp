#pragma once

#include <memory>
#include <string>

#include <plesio/detail/point_request.hpp>
#include "points/periodic/periodicity.hpp"
#include "points/tree.hpp"

namespace plesio::detail {

template <class Scalar>
struct StoredPoints {
  std::shared_ptr<void> memory;  // All that the members below point to.
  size_t bytes = 0;
  Clouds<Scalar> clouds;  // In the caller's order.
  bool has_tree = false;
  Tree<Scalar> tree;
  Periodicity<Scalar> periodicity;
  int32_t* status = nullptr;  // Only if lengths or offsets could have been clamped.
};

}  // namespace plesio::detail
