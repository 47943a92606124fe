#include "runtime/cuda/current_gpu.hpp"

#include <cuda.h>
#include <dlfcn.h>

namespace plesio::detail {
namespace {

/// Null without a driver. Linking to it would keep a program from starting on such a machine.
template <class Function>
Function* find_in_driver(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return driver == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(driver, name));
}

void bind_context(CUcontext context) {
  static const auto bind = find_in_driver<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  if (bind != nullptr) bind(context);
}

}  // namespace

CUcontext current_context() {
  static const auto ask = find_in_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  return ask != nullptr && ask(&context) == CUDA_SUCCESS ? context : nullptr;
}

CurrentGpu::CurrentGpu(int ordinal) {
  const CUcontext context = current_context();
  int current = 0;
  if (context != nullptr && cudaGetDevice(&current) == cudaSuccess && current == ordinal) return;
  status_ = cudaSetDevice(ordinal);
  if (status_ == cudaSuccess) previous_ = context;
}

CurrentGpu::~CurrentGpu() {
  if (previous_) bind_context(*previous_);
}

}  // namespace plesio::detail
