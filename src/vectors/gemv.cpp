#include "vectors/gemv.hpp"

#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::vectors {

void check_gemv(const DeviceTraits& device, const GemvCall& call) {
  const auto& [alpha, a, x, beta, y, kernel] = call;
  if (a.rank != 2 || !has_shape(x, {a.extent[1]}) || !has_shape(y, {a.extent[0]})) {
    fail(device.call, "A is ", shape_of(a), ", x is ", shape_of(x), " and y is ", shape_of(y),
         "; x needs one value for each column of A, and y one for each row");
  }
  const bool is_real = holds_reals(a) || a.element == Element::float16;
  if (!is_real || x.element != a.element || y.element != a.element) {
    fail(device.call, "A, x and y must all hold float, all double or all half");
  }
  require_readable(device, a, "A");
  require_readable(device, x, "x");
  require_writable(device, y, "y");
  if (y.extent[0] != 0 && x.extent[0] != 0 && (y.data == x.data || y.data == a.data)) {
    fail(device.call, "y is the same memory as ", y.data == x.data ? "x" : "A",
         "; give the result its own");
  }
  if (kernel != GemvKernel::automatic && device.backend != Backend::native) {
    fail(device.call, "only backend native has a choice of kernel; leave it automatic");
  }
}

}  // namespace plesio::detail::vectors
