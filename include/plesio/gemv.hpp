#pragma once

#include <type_traits>

#include <plesio/detail/view.hpp>
#include <plesio/vector_options.hpp>

namespace plesio {

namespace detail {
template <class ExecutionSpace>
void gemv(const ExecutionSpace& exec, double alpha, const Array& a, const Array& x, double beta,
          const Array& y, const GemvOptions& options);
}

/// y = alpha * A * x + beta * y, for Views of float, double or Half in any layout. Half is summed
/// in float. As in the BLAS, y is not read if beta is 0, nor A and x if alpha is 0; y must not
/// overlap them. It allocates nothing and does not wait for the device.
///
/// The order of the sums is not part of the contract: back ends agree to rounding.
template <class ExecutionSpace, detail::ViewLike A, detail::ViewLike X, detail::ViewLike Y>
void gemv(const ExecutionSpace& exec, double alpha, const A& a, const X& x, double beta, const Y& y,
          const GemvOptions& options = {}) {
  static_assert(detail::rank_of<A> == 2 && detail::rank_of<X> == 1 && detail::rank_of<Y> == 1,
                "plesio::gemv: A must have rank 2, and x and y rank 1");
  static_assert(std::is_same_v<typename A::non_const_value_type, typename Y::value_type> &&
                    std::is_same_v<typename X::non_const_value_type, typename Y::value_type>,
                "plesio::gemv: A, x and y must have one value type, and y must not be const");
  detail::gemv(exec, alpha, detail::Array(a), detail::Array(x), beta, detail::Array(y), options);
}

}  // namespace plesio
