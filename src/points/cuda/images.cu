#include "core/cuda/lanes.cuh"
#include "core/cuda/launch.cuh"
#include "points/cuda/near_images.cuh"
#include "points/periodic/image_search.hpp"

namespace plesio::detail {

template <class Device, class Scalar>
void search_images(const Device& device, const ImageJob<Scalar>& job) {
  if (job.sets_near_apart) {
    const int64_t blocks = smaller<int64_t>(divide_up(job.search.queries.rows, near_image_warps),
                                            48 * device.traits().processors);
    device.launch("plesio::search_near_images", search_near_images<Scalar>, blocks,
                  near_image_warps * warp_size, 0, job);
  }
  search_any_images(device, job);
}

template void search_images(const CudaDevice&, const ImageJob<float>&);
template void search_images(const CudaDevice&, const ImageJob<double>&);

}  // namespace plesio::detail
