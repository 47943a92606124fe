#include "tree/periodic/any_images.hpp"
#include "tree/simd/entries.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/simd/images.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

void look_again(const SimdHost& host, InEitherPrecision<ImageArguments> either) {
  std::visit([&](const auto* arguments) { search_images(SimdDevice{host}, *arguments); }, either);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(look_again);

void search_images_by_simd(const SimdHost& host, InEitherPrecision<ImageArguments> arguments) {
  HWY_DYNAMIC_DISPATCH(look_again)(host, arguments);
}

}  // namespace plesio::detail
#endif
