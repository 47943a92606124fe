// The native search: tensor cores rule out most pairs, and warps measure the rest.
#include "vectors/cuda/filter.hpp"
#include "vectors/cuda/select.hpp"
#include "vectors/cuda/support.cuh"
#include "vectors/search_steps.hpp"

namespace plesio::detail::vectors {

template <class Value>
class Matcher<CudaDevice, Value> {
 public:
  using Low = Half;

  static constexpr bool tiles_by_cloud = false;

  static TileShape limit(const TileShape& shape) { return shape; }

  static int sketch_width(int dimensions) { return half_sketch_width(dimensions); }

  static RowSketches<Half> carve_rows(Carver& carver, const TileShape& shape) {
    const int width = sketch_width(shape.dimensions);
    return {{carver.take<Half>(shape.rows * width), width, 1, width},
            carver.take<float>(shape.rows),
            carver.take<float>(shape.rows)};
  }

  Matcher(Carver& carver, const DeviceTraits& device, const TileShape& shape, bool restricts)
      : filter_(carver, shape, restricts), buffers_(carver, device, shape) {}

  // The best lists are sorted after every tile.
  void start(const CudaDevice& /*device*/, const Pairs<Value>& /*pairs*/) const {}
  void finish(const CudaDevice& /*device*/, const Pairs<Value>& /*pairs*/) const {}

  void scan(const CudaDevice& device, const Pairs<Value>& pairs) const {
    scan_rows(device, pairs, buffers_);
  }

  void filter(const CudaDevice& device, const Pairs<Value>& pairs, const Filter<Half>& with) const {
    rerank(device, pairs, filter_.run(device, pairs, with), buffers_);
  }

 private:
  TensorFilter filter_;
  SelectBuffers<Widened<Value>> buffers_;
};

template Method search_vectors(const CudaDevice&, Scratch&, size_t, const VectorSearch&);

}  // namespace plesio::detail::vectors
