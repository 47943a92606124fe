// Intel's OpenCL runtime for CPUs, version 2025.3, rounds these sums otherwise than written when it
// vectorizes the outer loop, whatever the compiler's options. With `factor` volatile, it leaves the
// loop alone. This needs neither Plesio nor Kokkos, and no build includes it.
//
//   icpx -fsycl -O3 -fp-model=precise -ffp-contract=off intel_cpu_sums.cpp && ./a.out
#include <array>
#include <cstdio>
#include <sycl/sycl.hpp>

constexpr int width = 16;
using Sums = std::array<float, width>;

Sums add_rows(const float* values, int rows, int step) {
  Sums sums = {};
  for (int row = 0; row < rows; ++row) {
    const float factor = values[row];
    for (int i = 0; i < width; ++i) sums[i] += factor * values[(row * width + i) * step];
  }
  return sums;
}

int main(int argc, char** /*argv*/) {
  sycl::queue queue(sycl::cpu_selector_v);
  constexpr int count = 1 << 16;
  const int rows = 63 + argc;  // Unknown to the compiler.
  float* values = sycl::malloc_shared<float>(count, queue);
  Sums* sums = sycl::malloc_shared<Sums>(1, queue);
  for (int i = 0; i < count; ++i) values[i] = 1.0F / static_cast<float>(1 + i % 97);
  queue.single_task([=] { *sums = add_rows(values, rows, argc); }).wait();
  std::puts(*sums == add_rows(values, rows, argc) ? "The sums agree." : "The sums differ.");
}
