#include "points/harness/lockstep.hpp"

#include "api/points/api_impl.hpp"
#include "runtime/portable/lanes.hpp"
#include "tree/launch.hpp"
#include "tree/match_kernels.hpp"
#include "tree/median_splits.hpp"
#include "tree/packets/launch.hpp"
#include "tree/periodic/any_images.hpp"
#include "tree/wide_launch.hpp"

namespace plesio::test {

using HostDevice = detail::PortableDevice<Kokkos::DefaultHostExecutionSpace>;

/// Float takes the filters of a warp, and double those of a team.
template <class Scalar>
struct LockstepDevice : HostDevice {
  using HostDevice::HostDevice;

  struct Lanes : detail::ArrayLanes {
    static constexpr bool is_serial = false;
    static constexpr bool has_cheap_votes = std::is_same_v<Scalar, float>;
  };
};

template <class Scalar>
void search_by_gemm(const LockstepDevice<Scalar>& /*device*/, detail::Scratch& /*scratch*/,
                    const detail::SearchParameters<Scalar>& /*search*/, std::int64_t /*k*/,
                    const NeighborViews& /*results*/, const bool* /*is_needed*/) {
  detail::fail("lockstep", "method gemm runs on no lanes");
}

template <class Scalar>
void Lockstep<Scalar>::find_neighbors(const detail::SearchTarget<Scalar>& target,
                                      const detail::PointRequest& request,
                                      const NeighborViews& results) {
  const Kokkos::DefaultHostExecutionSpace exec;
  detail::PointApi<LockstepDevice<Scalar>, Scalar>::find_neighbors(
      LockstepDevice<Scalar>(exec, "plesio::lockstep"), target, request,
      [&](const detail::CheckedRequest&) { return results; }, detail::Reporting::at_once);
}

template <class Scalar>
void Lockstep<Scalar>::find_matches(
    const detail::SearchTarget<Scalar>& target, const detail::PointRequest& request,
    const std::function<detail::MatchLists<Scalar>(std::int64_t)>& provide) {
  const Kokkos::DefaultHostExecutionSpace exec;
  detail::PointApi<LockstepDevice<Scalar>, Scalar>::find_matches(
      LockstepDevice<Scalar>(exec, "plesio::lockstep"), target, request,
      [&](const detail::CheckedRequest&, std::int64_t total) { return provide(total); });
}

template struct Lockstep<float>;
template struct Lockstep<double>;

}  // namespace plesio::test
