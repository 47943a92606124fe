// Runs the caller's code on each match. A GPU must inline it, so the kernel is compiled in the
// caller's file. A CPU calls it from the library's own kernel, which suits the processor.
#pragma once

#include <plesio/detail/lanes/callers.hpp>
#include <plesio/detail/point_request.hpp>
#include <plesio/detail/search/wide_matches.hpp>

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
                      Backend backend, const Body& body) {
  with_lanes(exec, backend, "plesio::for_each_match",
             [&]<class Lanes>(std::type_identity<Lanes>, const auto& launch) {
               call_back_matches<Lanes>(search, CallBack<Scalar, Body>{body}, launch);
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
