#include "clusters/launch.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "clusters/simd/kernels.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

void walk_for_clusters(const SimdHost& host, InEitherPrecision<clusters::Walk> either) {
  std::visit([&](const auto* walk) { clusters::launch(SimdDevice{host}, "", *walk); }, either);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(walk_for_clusters);

void clusters::walk_by_simd(const SimdHost& host, InEitherPrecision<Walk> walk) {
  HWY_DYNAMIC_DISPATCH(walk_for_clusters)(host, walk);
}

}  // namespace plesio::detail
#endif
