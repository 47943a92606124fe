// Times GEMV in a CUDA graph, since a small one is over sooner than the host can launch the next.
#include "vectors/gemv_cases.hpp"

#include <stdexcept>
#include <string>

#include <plesio/gemv.hpp>

#include "support/cublas.hpp"
#include "vectors/embeddings.hpp"

namespace plesio::perf {
namespace {

constexpr int calls_per_graph = 50;

void require(bool succeeded, const char* what) {
  if (!succeeded) throw std::runtime_error(std::string(what) + " failed");
}

/// The milliseconds of one `call`.
double time_in_graph(const Space& exec, const std::function<void()>& call, const Timer& timer) {
  const cudaStream_t stream = exec.cuda_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  call();
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess, "capture");
  for (int i = 0; i < calls_per_graph; ++i) call();
  require(cudaStreamEndCapture(stream, &graph) == cudaSuccess, "capture");
  require(cudaGraphInstantiate(&ready, graph) == cudaSuccess, "instantiation");
  constexpr int replays = 4;
  const auto replay = [&] {
    for (int i = 0; i < replays; ++i)
      require(cudaGraphLaunch(ready, stream) == cudaSuccess, "launch");
  };
  replay();
  const double milliseconds = timer(replay);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
  return milliseconds / (replays * calls_per_graph);
}

/// GemvKernel::automatic stands for cuBLAS, whose result also checks the others.
Measurement measure_gemv(int rows, int columns, bool column_major, GemvKernel kernel,
                         const Timer& timer) {
  const MemoryWatch watch;
  const Space exec = Kokkos::Experimental::partition_space(Space(), 1, 1)[0];
  const Vectors values = draw_normals(1, rows, columns, 1);
  const Vectors factors = draw_normals(2, 1, columns, 1);
  const Kokkos::View<float**, Kokkos::LayoutStride, Space> a(
      values.data(),
      Kokkos::LayoutStride(rows, column_major ? 1 : columns, columns, column_major ? rows : 1));
  const Kokkos::View<float*, Space> x(factors.data(), columns);
  const Kokkos::View<float*, Space> y("y", rows);
  const Kokkos::View<float*, Space> expected("expected", rows);
  Kokkos::fence();

  const Cublas cublas(exec.cuda_stream());
  const std::function<void()> vendor = [&] {
    const float one = 1;
    const float zero = 0;
    const int line = column_major ? rows : columns;
    Cublas::check(cublasSgemv(cublas, column_major ? CUBLAS_OP_N : CUBLAS_OP_T, line,
                              column_major ? columns : rows, &one, a.data(), line, x.data(), 1,
                              &zero, expected.data(), 1));
  };
  const std::function<void()> ours = [&] { gemv(exec, 1, a, x, 0, y, {.kernel = kernel}); };
  vendor();
  ours();
  const double milliseconds =
      time_in_graph(exec, kernel == GemvKernel::automatic ? vendor : ours, timer);

  const auto found = host_copy(y);
  const auto wanted = host_copy(expected);
  for (int r = 0; r < rows; ++r) require(std::abs(found(r) - wanted(r)) < 1e-2F, "the check");
  const double bytes = sizeof(float) * static_cast<double>(values.size());
  return {.milliseconds = milliseconds, .traffic = bytes, .peak_bytes = watch.peak()};
}

void add_shape(const Suite& suite, int rows, int columns, bool column_major) {
  for (const auto& [name, kernel] : {std::pair{"four-wide", GemvKernel::four_wide},
                                     {"scalar", GemvKernel::scalar},
                                     {"cuBLAS", GemvKernel::automatic}}) {
    suite.add(column_major ? "gemv column-major" : "gemv",
              std::to_string(rows) + " x " + std::to_string(columns), name, 4.1 * rows * columns,
              [=, kernel = kernel](const Timer& timer) {
                return measure_gemv(rows, columns, column_major, kernel, timer);
              });
  }
}

}  // namespace

void add_gemv_cases(const Suite& suite) {
  const int step = suite.is_quick ? 16 : 2;
  for (int rows = 512; rows <= 8192; rows *= step) {
    for (int columns = 512; columns <= 8192; columns *= step)
      add_shape(suite, rows, columns, false);
  }
  for (int size = 512; size <= 8192; size *= 4) add_shape(suite, size, size, true);
}

}  // namespace plesio::perf
