#include "core/cuda/launch.cuh"
#include "pairs/cuda/rows.hpp"
#include "pairs/pipeline_steps.hpp"

namespace plesio::detail::pairs {

template struct PairPipeline<CudaDevice>;

}  // namespace plesio::detail::pairs
