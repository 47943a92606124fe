#include "core/cuda/lanes.cuh"
#include "core/cuda/launch.cuh"
#include "points/periodic/image_search.hpp"

namespace plesio::detail {

template void search_images(const CudaDevice&, const ImageJob<float>&);
template void search_images(const CudaDevice&, const ImageJob<double>&);

}  // namespace plesio::detail
