// What each step buys for brute-force kNN of 3D floats. A row is named
// <points>x<queries>/<who takes a query>/<how points are read>; the columns are threads per block.
#include <cstdlib>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "brute_force_steps/searches.cuh"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace plesio::perf {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void finish_kernel() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

template <class T>
std::shared_ptr<T> allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {memory, cudaFree};
}

std::shared_ptr<float4> uniform_points(int count, std::uint64_t seed) {
  std::vector<float4> points(count);
  for (int i = 0; i < count; ++i) {
    Random random(seed, i);
    points[i] = {random.uniform<float>(), random.uniform<float>(), random.uniform<float>(), 0};
  }
  auto copy = allocate<float4>(count);
  check(cudaMemcpy(copy.get(), points.data(), count * sizeof(float4), cudaMemcpyHostToDevice));
  return copy;
}

/// Uniform points and queries, with the answer of the naive thread per query.
class Shape {
 public:
  Shape(int points, int queries)
      : points_(uniform_points(points, 1)),
        queries_(uniform_points(queries, 2)),
        nearest_(allocate<Key>(queries * k)),
        search_{{points_.get(), points}, {queries_.get(), queries}, nearest_.get()} {
    launch_search<ThreadPerQuery, Naive>(search_, 128);
    finish_kernel();
    expected_ = download_result();
  }

  std::string name() const {
    return std::to_string(search_.cloud.count) + "x" + std::to_string(search_.queries.count);
  }

  Measurement measure(void (*launch)(const Search&, int), int threads) const {
    constexpr double budget_seconds = 0.015;
    const auto run = [&] {
      launch(search_, threads);
      finish_kernel();
    };
    check(cudaMemset(search_.nearest, 0, expected_.size() * sizeof(Key)));
    run();
    const double milliseconds = median_milliseconds(run, budget_seconds);
    if (download_result() != expected_) throw std::runtime_error("differs from the naive kernel");
    return {.milliseconds = milliseconds};
  }

 private:
  std::vector<Key> download_result() const {
    std::vector<Key> keys(search_.queries.count * k);
    check(cudaMemcpy(keys.data(), search_.nearest, keys.size() * sizeof(Key),
                     cudaMemcpyDeviceToHost));
    return keys;
  }

  std::shared_ptr<float4> points_;
  std::shared_ptr<float4> queries_;
  std::shared_ptr<Key> nearest_;
  Search search_;
  std::vector<Key> expected_;
};

template <class Sharing, class Source>
void add_row(const Shape& shape) {
  const std::string row = shape.name() + "/" + Sharing::name + "/" + Source::name + "/";
  for (int threads = 64; threads <= most_threads; threads *= 2) {
    add_benchmark(row + std::to_string(threads), [&shape, threads] {
      return shape.measure(launch_search<Sharing, Source>, threads);
    });
  }
}

template <class Sharing>
void add_rows(const Shape& shape) {
  add_row<Sharing, Naive>(shape);
  add_row<Sharing, Tiled>(shape);
  add_row<Sharing, DoubleBuffered>(shape);
}

int run(int argc, char** argv) {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::cout << device.name << ", k = " << k << ". Columns: threads per block\n";

  const Shape shapes[] = {{10'000, 100'000}, {100'000, 1'000}, {1'000'000, 16}};
  for (const Shape& shape : shapes) {
    add_rows<ThreadPerQuery>(shape);
    add_rows<WarpPerQuery>(shape);
    add_rows<BlockPerQuery>(shape);
  }
  return run_benchmarks(argc, argv);
}

}  // namespace
}  // namespace plesio::perf

int main(int argc, char** argv) {
  try {
    return plesio::perf::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "plesio_brute_force_steps: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
