#include "tree/launch.hpp"
#include "tree/simd/entries.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/simd/tree.cpp"
#include <hwy/foreach_target.h>

#include "tree/simd/packets-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

void walk(const SimdHost& host, InEitherPrecision<KernelArguments> either) {
  const SimdDevice device{host};
  std::visit(
      [&](const auto* arguments) {
        arguments->launch == Launch::thread_per_query ? search_packets(device, *arguments)
                                                      : search_tree(device, *arguments);
      },
      either);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(walk);

void search_tree_by_simd(const SimdHost& host, InEitherPrecision<KernelArguments> arguments) {
  HWY_DYNAMIC_DISPATCH(walk)(host, arguments);
}

}  // namespace plesio::detail
#endif
