#include "runtime/cuda/atomics.cuh"
#include "runtime/cuda/lanes.cuh"
#include "tree/periodic/any_images.hpp"

namespace plesio::detail {

template void search_images(const CudaDevice&, const ImageArguments<float>&);
template void search_images(const CudaDevice&, const ImageArguments<double>&);

}  // namespace plesio::detail
