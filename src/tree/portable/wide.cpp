#include "runtime/portable/lanes.hpp"
#include "tree/median_splits.hpp"
#include "tree/wide_launch.hpp"

namespace plesio::detail {

#define PLESIO_INSTANTIATE_FOR(Device, Scalar)                                                  \
  template void search_wide_tree(const Device&, const KernelArguments<Scalar>&);                \
  template void sort_by_medians(const Device&, const Clouds<Scalar>&, const KeyedTree<Scalar>&, \
                                const SortBuffers<Scalar>&);
PLESIO_FOR_EACH_DEVICE_AND_SCALAR

}  // namespace plesio::detail
