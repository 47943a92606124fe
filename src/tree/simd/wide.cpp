#include "tree/simd/entries.hpp"
#include "tree/single/schedule.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/simd/wide.cpp"
#include <hwy/foreach_target.h>

#include "tree/simd/wide_packets-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

template <class Scalar>
void search_wide(const SimdDevice& device, const KernelArguments<Scalar>& arguments) {
  if (arguments.launch == Launch::warp_per_query)
    return search_one_by_one<WideLeavesOfOne>(device, "", arguments);
  const SurvivorLayout layout(arguments.shape());
  launch_lanes(device, "", SearchWidePackets<Scalar>{arguments, layout},
               layout.need(arguments.shape()).workers(device.traits(), arguments.spill));
}

void walk_wide_tree(const SimdHost& host, InEitherPrecision<KernelArguments> either) {
  std::visit([&](const auto* arguments) { search_wide({host}, *arguments); }, either);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(walk_wide_tree);

void search_wide_tree_by_simd(const SimdHost& host, InEitherPrecision<KernelArguments> arguments) {
  HWY_DYNAMIC_DISPATCH(walk_wide_tree)(host, arguments);
}

}  // namespace plesio::detail
#endif
