#include "shapes/launch.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shapes/simd/kernels.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

void run_for_shapes(const SimdHost& host, InEitherPrecision<shapes::CommonKernel> either) {
  std::visit([&](const auto* kernel) { shapes::run_any(SimdDevice{host}, "", *kernel); }, either);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(run_for_shapes);

void shapes::run_by_simd(const SimdHost& host, InEitherPrecision<CommonKernel> kernel) {
  HWY_DYNAMIC_DISPATCH(run_for_shapes)(host, kernel);
}

}  // namespace plesio::detail
#endif
