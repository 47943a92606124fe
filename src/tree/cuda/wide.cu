#include "runtime/cuda/lanes.cuh"
#include "runtime/cuda/launch.cuh"
#include "tree/cuda/sort_cells.cuh"
#include "tree/wide_launch.hpp"

namespace plesio::detail {

template void search_wide_tree(const CudaDevice&, const KernelArguments<float>&);
template void search_wide_tree(const CudaDevice&, const KernelArguments<double>&);
template void sort_by_medians(const CudaDevice&, const Clouds<float>&, const KeyedTree<float>&,
                              const SortBuffers<float>&);
template void sort_by_medians(const CudaDevice&, const Clouds<double>&, const KeyedTree<double>&,
                              const SortBuffers<double>&);

}  // namespace plesio::detail
