// Runs the caller's code on each match. A GPU must inline it, so the kernel is compiled in the
// caller's file. A CPU calls it from the library's own kernel, which suits the processor.
#pragma once

#include <string>

#include <plesio/detail/lanes/team.hpp>
#include <plesio/detail/lanes/warp.hpp>
#include <plesio/detail/point_request.hpp>
#include <plesio/detail/search/wide_matches.hpp>
#include <plesio/error.hpp>

namespace plesio::detail {

template <class Body, class Scalar>
concept MatchCallback = requires(const Body& body, const Match<Scalar>& match) {
  body(match);
};

template <class Body, class Scalar>
PLESIO_INLINE Next call_back(const Body& body, const Match<Scalar>& match) {
  if constexpr (std::is_void_v<decltype(body(match))>) {
    body(match);
    return Next::go_on;
  } else {
    static_assert(std::is_same_v<decltype(body(match)), Next>,
                  "plesio: a callback must return nothing, or a plesio::Next");
    return body(match);
  }
}

template <class Scalar, class Body>
struct CallBack {
  struct State {};

  PLESIO_INLINE State begin(const Query<Scalar>& /*query*/) const { return {}; }
  PLESIO_INLINE void end(State /*state*/, const Query<Scalar>& /*query*/) const {}

  PLESIO_INLINE Next visit(State /*state*/, const Match<Scalar>& match) const {
    return call_back(body, match);
  }

  Body body;
};

template <class ExecutionSpace, class Scalar, class Body>
void launch_callbacks(const ExecutionSpace& exec, const MatchSearch<Scalar>& search,
                      [[maybe_unused]] Backend backend, const Body& body) {
  const CallBack<Scalar, Body> visitor{body};
#if defined(KOKKOS_ENABLE_CUDA)
  if (backend == Backend::native) {
    return call_back_matches<WarpLanes>(
        search, visitor, [&](const auto& kernel, const Workers& workers) {
          const cudaError_t result = launch_on_warps(exec.cuda_stream(), kernel, workers);
          if (result == cudaSuccess) return;
          throw Error(std::string("plesio::PointIndex::for_each_match: ") +
                      cudaGetErrorString(result));
        });
  }
#endif
  call_back_matches<TeamLanes<ExecutionSpace>>(
      search, visitor, [&](const auto& kernel, const Workers& workers) {
        launch_on_teams(exec, "plesio::for_each_match", kernel, workers);
      });
}

/// It refers to `exec` and `body`.
template <class Scalar, class ExecutionSpace, class Body>
Callback<Scalar> callback_for(const ExecutionSpace& exec, const Body& body) {
  Callback<Scalar> callback{.exec = &exec, .body = &body};
  if constexpr (Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible) {
    callback.call = [](const void* code, const Match<Scalar>& match) {
      return call_back(*static_cast<const Body*>(code), match);
    };
  } else {
    callback.launch = [](const Callback<Scalar>& self, const MatchSearch<Scalar>& search,
                         Backend backend) {
      launch_callbacks(*static_cast<const ExecutionSpace*>(self.exec), search, backend,
                       *static_cast<const Body*>(self.body));
    };
  }
  return callback;
}

}  // namespace plesio::detail
