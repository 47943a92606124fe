#include <plesio/capabilities.hpp>
#include <plesio/options.hpp>

namespace plesio {

const char* version() {
  return PLESIO_VERSION;
}

const char* to_string(Backend backend) {
  switch (backend) {
    case Backend::automatic: return "automatic";
    case Backend::portable: return "portable";
    case Backend::native: return "native";
  }
  return "unknown";
}

const char* to_string(Method method) {
  switch (method) {
    case Method::automatic: return "automatic";
    case Method::brute_force: return "brute_force";
    case Method::tree: return "tree";
    case Method::gemm: return "gemm";
  }
  return "unknown";
}

const char* to_string(Norm norm) {
  switch (norm) {
    case Norm::l2: return "l2";
    case Norm::l1: return "l1";
    case Norm::linf: return "linf";
  }
  return "unknown";
}

const char* to_string(Launch launch) {
  switch (launch) {
    case Launch::automatic: return "automatic";
    case Launch::thread_per_query: return "thread_per_query";
    case Launch::warp_per_query: return "warp_per_query";
    case Launch::split_points: return "split_points";
  }
  return "unknown";
}

}  // namespace plesio
