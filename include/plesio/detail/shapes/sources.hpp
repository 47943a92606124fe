// Reduces each way of giving shapes or queries to a ShapeSet, and the caller's code to a callback.
#pragma once

#include <plesio/detail/point_sources.hpp>
#include <plesio/detail/search/callbacks.hpp>
#include <plesio/detail/shapes/request.hpp>

namespace plesio::detail::shapes {

template <Kind Which, class First, class Second>
struct Given {
  using Scalar = ScalarOf<First>;

  First first;
  Second second;
};

template <class Scalar, class ExecutionSpace>
ShapeSet describe_set(const ExecutionSpace& /*exec*/, Self /*queries*/) {
  return {.form = QueryForm::self};
}

/// The result refers to both arguments, here and below.
template <class Scalar, class ExecutionSpace, class Points>
ShapeSet describe_set(const ExecutionSpace& exec, const Points& points) {
  return {.form = QueryForm::points, .first = describe<Scalar>(exec, points)};
}

template <class Scalar, class ExecutionSpace, Kind Which, class First, class Second>
ShapeSet describe_set(const ExecutionSpace& exec, const Given<Which, First, Second>& shapes) {
  ShapeSet set{.kind = Which, .first = describe<Scalar>(exec, shapes.first)};
  if constexpr (Which == Kind::boxes) {
    set.second = describe<Scalar>(exec, shapes.second);
  } else if constexpr (std::is_arithmetic_v<Second>) {
    set.radius = shapes.second;
  } else {
    set.values = shapes.second;
  }
  return set;
}

template <class Scalar, class Body>
struct CallOnOverlap {
  struct State {};

  PLESIO_INLINE State begin(int32_t /*row*/) const { return {}; }
  PLESIO_INLINE Next take(State /*state*/, const Match<Scalar>& match) const {
    return call_back(body, match);
  }
  PLESIO_INLINE void end(State /*state*/, int32_t /*row*/) const {}

  Body body;
};

template <class ExecutionSpace, class Scalar, class Body>
void launch_on_overlaps(const OverlapCallback<Scalar>& self, const ShapeSearch<Scalar>& search,
                        Pairing pairing, Backend backend) {
  const CallOnOverlap<Scalar, Body> taker{*static_cast<const Body*>(self.body)};
  with_lanes(*static_cast<const ExecutionSpace*>(self.exec), backend,
             "plesio::ShapeIndex::for_each_match", [&](auto /*lanes*/, const auto& launch) {
               find_overlaps(search, pairing, taker,
                             [&](const auto& kernel) { launch(kernel, Workers{kernel.items()}); });
             });
}

/// It refers to `exec` and `body`.
template <class Scalar, class ExecutionSpace, class Body>
OverlapCallback<Scalar> overlap_callback_for(const ExecutionSpace& exec, const Body& body) {
  OverlapCallback<Scalar> callback{.exec = &exec, .body = &body};
  if constexpr (can_access<ExecutionSpace, Kokkos::HostSpace>) {
    callback.call = callback_for<Scalar>(exec, body).call;
  } else {
    callback.launch = launch_on_overlaps<ExecutionSpace, Scalar, Body>;
  }
  return callback;
}

}  // namespace plesio::detail::shapes
