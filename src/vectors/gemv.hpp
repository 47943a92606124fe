// y = alpha * A * x + beta * y as plain data, for either back end.
#pragma once

#include <plesio/vector_options.hpp>
#include "runtime/devices.hpp"
#include "vectors/rows.hpp"

namespace plesio::detail::vectors {

struct GemvCall {
  double alpha;
  Array a;
  Array x;
  double beta;
  Array y;
  GemvKernel kernel = GemvKernel::automatic;
};

void check_gemv(const DeviceTraits& device, const GemvCall& call);

// These take a call that has been checked.
void gemv(const CudaDevice& device, const GemvCall& call);
template <class Space>
void gemv(const PortableDevice<Space>& device, const GemvCall& call);

template <class T>
struct Gemv {
  using Value = T;
  using Scalar = Widened<T>;

  explicit Gemv(const GemvCall& call)
      : a(static_cast<const T*>(call.a.data)),
        x(static_cast<const T*>(call.x.data)),
        y(static_cast<T*>(call.y.data)),
        rows(call.a.extent[0]),
        columns(call.alpha == 0 ? 0 : call.a.extent[1]),
        row_stride(call.a.stride[0]),
        column_stride(call.a.stride[1]),
        x_stride(call.x.stride[0]),
        y_stride(call.y.stride[0]),
        alpha(static_cast<Scalar>(call.alpha)),
        beta(static_cast<Scalar>(call.beta)) {}

  /// Stores the row's result, given its sum of products.
  PLESIO_INLINE void finish(int64_t row, Scalar sum) const {
    T& result = y[row * y_stride];
    result = T(beta == 0 ? alpha * sum : alpha * sum + beta * widen(result));
  }

  const T* a;
  const T* x;
  T* y;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
  int64_t x_stride;
  int64_t y_stride;
  Scalar alpha;
  Scalar beta;
};

/// Calls `body` with the Gemv of the call's value type, unless y is empty.
template <class Body>
void with_values(const GemvCall& call, const Body& body) {
  if (call.y.extent[0] == 0) return;
  switch (call.a.element) {
    case Element::float16: return body(Gemv<Half>(call));
    case Element::float32: return body(Gemv<float>(call));
    default: return body(Gemv<double>(call));
  }
}

}  // namespace plesio::detail::vectors
