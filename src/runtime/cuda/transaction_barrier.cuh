// A barrier in shared memory that counts bytes as well as threads, for the blocks of a cluster. It
// needs compute capability 9.0. Older toolkits lack `cuda::ptx`.
#pragma once

#include "runtime/cuda/async_copy.cuh"

namespace plesio::detail {

__device__ __forceinline__ void start_barrier(uint64_t* barrier, uint32_t threads) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(threads)
               : "memory");
}

/// Writes 16 bytes to another block's shared memory, where that block's barrier counts them.
__device__ __forceinline__ void send_words(uint32_t* to, const uint32_t (&words)[4],
                                           uint64_t* barrier) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 "
      "[%0], {%1, %2, %3, %4}, [%5];" ::"r"(shared_address(to)),
      "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]), "r"(shared_address(barrier))
      : "memory");
}

/// Arrives, and keeps the phase open until this many bytes have come too.
__device__ __forceinline__ void arrive_and_expect(uint64_t* barrier, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.release.cta.shared::cta.b64 _, [%0], %1;" ::"r"(
                   shared_address(barrier)),
               "r"(bytes)
               : "memory");
}

/// Whether the phase of this parity is over, so that its bytes can be read.
__device__ __forceinline__ bool has_passed(uint64_t* barrier, uint32_t parity) {
  uint32_t is_over = 0;
  asm volatile(
      "{ .reg .pred over; mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 over, [%1], %2;"
      "selp.b32 %0, 1, 0, over; }"
      : "=r"(is_over)
      : "r"(shared_address(barrier)), "r"(parity)
      : "memory");
  return is_over != 0;
}

}  // namespace plesio::detail
