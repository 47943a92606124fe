#pragma once

#include "vectors/portable/select.hpp"
#include "vectors/search.hpp"

namespace plesio::detail::vectors {

/// What both kinds of Matcher share: a heap for each query and part of the rows.
template <class Space, class Value>
class HeapsOfParts {
 public:
  using Portable = PortableDevice<Space>;
  using Scalar = Widened<Value>;
  using Low = float;

  static constexpr bool tiles_by_cloud = true;

  static int sketch_width(int dimensions) { return dimensions; }

  /// So that each gets far more of a query's `rows` than its heap has entries.
  static int64_t most_parts(int64_t rows, int32_t k) {
    return larger<int64_t>(rows / (int64_t{16} * k + 256), 1);
  }

  HeapsOfParts(Carver& carver, const TileShape& shape, int64_t parts) {
    parts_.count = parts;
    parts_.heaps = carver.take<Entry<Scalar>>(shape.queries * (parts_.count - 1) * shape.k);
  }

  const Parts<Scalar>& parts() const { return parts_; }

  void start(const Portable& device, const Pairs<Value>& pairs) const {
    device.for_each("plesio::clear_heaps", pairs.queries.span.size() * (parts_.count - 1) * pairs.k,
                    ClearHeaps<Scalar>{parts_.heaps});
  }

  void finish(const Portable& device, const Pairs<Value>& pairs) const {
    if (pairs.collects()) return;
    device.for_each("plesio::join_heaps", pairs.queries.span.size(),
                    JoinHeaps<Scalar>{pairs.best, parts_, pairs.k});
  }

 private:
  Parts<Scalar> parts_;
};

}  // namespace plesio::detail::vectors
