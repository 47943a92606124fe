#pragma once

namespace plesio::detail {

/// What is typical of an index's vectors, going by a sample. Zero where the sample cannot tell.
struct VectorScale {
  double length = 0;
  double distance = 0;  // Between distinct vectors.
};

}  // namespace plesio::detail
