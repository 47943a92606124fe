#include "tree/match_kernels.hpp"
#include "tree/simd/entries.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/simd/matches.cpp"
#include <hwy/foreach_target.h>

#include "tree/simd/all_matches-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

template <class Scalar, class Visitor, bool Lists = !std::is_same_v<Visitor, CountMatches<Scalar>>>
void collect(const SimdDevice& device, const MatchArguments<Scalar>& arguments,
             const Visitor& visitor) {
  const MatchSearch<Scalar>& matches = arguments.matches;
  const Workers workers{matches.packets()};
  if (matches.is_periodic()) {
    launch_lanes(device, "", VisitMatches<SimdLanes, Scalar, Visitor, true>{matches, visitor},
                 workers);
  } else {
    launch_lanes(device, "", CollectAllMatches<Scalar, Lists>{matches, *arguments.collected},
                 workers);
  }
}

template <class Scalar>
void visit_in(const SimdDevice& device, const MatchArguments<Scalar>& arguments) {
  const SearchParameters<Scalar>* search = arguments.collected;
  if (search == nullptr) {
    MatchKernels<SimdDevice, Scalar>::call_back(device, arguments.matches, *arguments.callback);
  } else if (search->lists.indices == nullptr) {
    collect(device, arguments, CountMatches<Scalar>{search->rows.counts, search->at_most});
  } else {
    collect(device, arguments, ListMatches<Scalar, false>{search->lists});
  }
}

void visit_all(const SimdHost& host, InEitherPrecision<MatchArguments> either) {
  std::visit([&](const auto* arguments) { visit_in({host}, *arguments); }, either);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(visit_all);

void visit_matches_by_simd(const SimdHost& host, InEitherPrecision<MatchArguments> arguments) {
  HWY_DYNAMIC_DISPATCH(visit_all)(host, arguments);
}

}  // namespace plesio::detail
#endif
