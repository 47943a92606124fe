// CUDA streams and graphs. Empty in a build without CUDA.
#pragma once

#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/options.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

namespace plesio::test {

/// Does not wait for the default stream, so that work sent there by mistake is out of order.
class Stream {
 public:
  Stream() { EXPECT_EQ(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), cudaSuccess); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(handle_); }

  operator cudaStream_t() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

using Graph = std::shared_ptr<CUgraphExec_st>;

/// With its bounds checks on, Kokkos waits after each of its kernels.
inline bool can_capture([[maybe_unused]] Backend backend) {
#if defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
  return backend != Backend::portable;
#else
  return true;
#endif
}

/// Null if `work` allocates, waits, or uses another stream.
template <class Work>
Graph capture(cudaStream_t stream, const Work& work) {
  EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_NO_THROW(work());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) {
    cudaGraphInstantiateWithFlags(&runnable, graph, 0);
    cudaGraphDestroy(graph);
  }
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  return runnable == nullptr ? nullptr : Graph(runnable, cudaGraphExecDestroy);
}

}  // namespace plesio::test

#endif
