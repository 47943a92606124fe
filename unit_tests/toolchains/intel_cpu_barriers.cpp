// Crashes Intel's OpenCL runtime for CPUs, version 2025.3, as Plesio's tree kernels do. It needs
// neither Plesio nor Kokkos, and no build includes it.
//
//   icpx -fsycl -O3 intel_cpu_barriers.cpp && MALLOC_PERTURB_=165 ./a.out
//
// The runtime's compiler pass ReduceCrossBarrierValues keeps a reference into a hash map while the
// map grows, so a kernel with many barriers makes it write to freed memory. This setting idles it:
//
//   CL_CONFIG_LLVM_OPTIONS=-sycl-barrier-copy-instruction-threshold=0
#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue(sycl::cpu_selector_v);
  int* out = sycl::malloc_device<int>(1 << 16, queue);
  queue.fill(out, 0, 1 << 16).wait();
  queue.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
    const int place = static_cast<int>(item.get_local_id(0)) * 3 + 1;
#pragma unroll
    for (int i = 0; i < 100; ++i) {
      sycl::group_barrier(item.get_group());
      if (out[i * 100] > 0) {
        sycl::group_barrier(item.get_group());
        out[place + 200 * i] = 1;
      }
      out[place + 100 * i] += place;
    }
  });
  queue.wait();
  sycl::free(out, queue);
}
