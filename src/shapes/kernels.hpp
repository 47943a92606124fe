// The kernels on lanes that shapes have, and the one call that runs any of them.
#pragma once

#include <variant>

#include "runtime/simd/host.hpp"
#include "shapes/casts.hpp"
#include "shapes/closest.hpp"
#include "shapes/crossings.hpp"
#include "shapes/dipoles.hpp"
#include "shapes/fit.hpp"
#include "shapes/visitors.hpp"

namespace plesio::detail::shapes {

template <class Scalar, bool Periodic, bool AreBoxes = false>
using ListOverlaps =
    VisitPackets<Scalar, Overlaps<Scalar, TakeOverlaps<Scalar>, AreBoxes>, Periodic>;

/// Those that a CPU has for each instruction set.
template <class Scalar>
using CommonKernel =
    std::variant<FitNodes<Scalar>, OneByOne<Scalar, FindClosest<Scalar, false>>,
                 OneByOne<Scalar, FindFirstHit<Scalar>>,
                 VisitPackets<Scalar, Locate<Scalar>, false>,
                 VisitPackets<Scalar, CountCrossings<Scalar>, false>, ListOverlaps<Scalar, false>,
                 ListOverlaps<Scalar, false, true>, ListOverlaps<Scalar, true>>;

template <class Scalar>
using OtherKernel =
    std::variant<OneByOne<Scalar, FindClosest<Scalar, true>>, OneByOne<Scalar, FindAllHits<Scalar>>,
                 OneByOne<Scalar, SumDipoles<Scalar>>, VisitPackets<Scalar, Locate<Scalar>, true>,
                 SortLists<false>, SortLists<true>>;

void run_by_simd(const SimdHost& host, InEitherPrecision<CommonKernel> kernel);

/// Compiled for each Device, in both variants and precisions.
template <class Device, class Variant>
void run_any(const Device& device, const char* label, const Variant& kernel);

template <class Scalar, class Device, class Kernel>
void run(const Device& device, const char* label, const Kernel& kernel) {
  constexpr bool is_common = std::is_constructible_v<CommonKernel<Scalar>, Kernel>;
  run_any(device, label,
          std::conditional_t<is_common, CommonKernel<Scalar>, OtherKernel<Scalar>>(kernel));
}

}  // namespace plesio::detail::shapes
