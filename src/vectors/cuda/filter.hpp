// The native filter: finds, on tensor cores, the rows that may be among each query's best.
#pragma once

#include "runtime/cuda/device.hpp"
#include "runtime/scratch.hpp"
#include "vectors/search.hpp"

namespace plesio::detail::vectors {

/// The rows that passed, in no order. A count above the capacity asks for a direct scan.
struct Survivors {
  PLESIO_INLINE bool overflowed(int64_t slot) const { return counts[slot] > capacity; }

  int32_t* counts = nullptr;  // [slot]
  int32_t* rows = nullptr;    // [slot][capacity]
  int32_t capacity = 0;
};

/// Two sweeps over the sketches, neither of which writes its products. The first takes a sample of
/// the rows, and proves a threshold that k of them reach. The second takes all rows and lists those
/// that may reach it too.
class TensorFilter {
 public:
  TensorFilter(Carver& carver, const TileShape& shape, bool restricts);

  /// For Half, float and double. The survivors are valid until the next call.
  template <class Value>
  Survivors run(const CudaDevice& device, const Pairs<Value>& pairs, Filter<Half> with) const;

 private:
  int64_t rows_per_query_;
  int sample_step_ = 1;
  int groups_ = 0;
  uint32_t* maxima_;  // [slot][groups_]
  float* thresholds_;
  Survivors survivors_;
  float* allowed_upper_;
  float* allowed_lower_;
};

}  // namespace plesio::detail::vectors
