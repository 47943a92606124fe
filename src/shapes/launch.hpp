// Defines `run_any`. A file that compiles it includes its back end's lanes too.
#pragma once

#include "shapes/kernels.hpp"

namespace plesio::detail::shapes {

template <class Device, class Variant>
void run_any(const Device& device, const char* label, const Variant& kernel) {
  if constexpr (LeadsToSimd<Device> &&
                std::is_constructible_v<InEitherPrecision<CommonKernel>, const Variant*>) {
    device.on_simd(label, run_by_simd, &kernel);
  } else {
    std::visit([&](const auto& own) { launch_lanes(device, label, own, Workers{own.items()}); },
               kernel);
  }
}

}  // namespace plesio::detail::shapes
