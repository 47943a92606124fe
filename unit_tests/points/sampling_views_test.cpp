// The forms that farthest point sampling takes and returns, its reuse of memory, and CUDA graphs.
#include <plesio/sampling.hpp>
#include <plesio/workspace.hpp>
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/results.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

constexpr int count = 12;

template <bool Batched>
Answer to_picks(const Samples<Memory, Batched>& samples) {
  return {.indices = to_vector(samples.indices), .counts = to_vector(samples.counts)};
}

class SamplingViews : public testing::Test {
 protected:
  Space exec;
  Generator make{Shape::uniform, Precision::float32};
  Problem problem = make.self_problem(200);
  RowMajor<float**> cloud = to_points<float>(problem.points);
  Answer right = brute_force(problem, Sampling{count});
};

TEST_F(SamplingViews, OneCloudInAnyForm) {
  const Samples<> samples = farthest_points(exec, cloud, count);
  EXPECT_EQ(to_picks(samples), right);

  const auto axis = [&](int c) { return Kokkos::subview(cloud, Kokkos::ALL(), c); };
  EXPECT_EQ(to_picks(farthest_points(exec, points(axis(0), axis(1), axis(2)), count)), right);

  const Kokkos::View<float**, Kokkos::LayoutLeft, Memory> by_columns("points", 200, 3);
  Kokkos::deep_copy(by_columns, cloud);
  EXPECT_EQ(to_picks(farthest_points(exec, by_columns, count)), right);
}

TEST_F(SamplingViews, BatchesReturnARowPerCloud) {
  const Problem two = make.problem(make.batch({30, 7}, Packing::offsets));
  const auto rows = to_points<float>(two.points);
  const auto offsets = to_view<int32_t*>(two.points.bounds, 3);
  const BatchedSamples<> samples = farthest_points(exec, packed(rows, offsets), count);
  EXPECT_EQ(to_picks(samples), brute_force(two, Sampling{count}));

  const RowMajor<float***> no_clouds("points", 0, 5, 3);
  EXPECT_EQ(farthest_points(exec, no_clouds, count).indices.extent(0), 0U);
}

TEST_F(SamplingViews, WideAndStridedIndices) {
  const RowMajor<int64_t**> table("indices", count, 2);
  farthest_points(exec, cloud, count, SampleViews{Kokkos::subview(table, Kokkos::ALL(), 1)});
  std::vector<int64_t> interleaved;
  for (const int32_t index : right.indices) interleaved.insert(interleaved.end(), {0, index});
  EXPECT_EQ(to_vector(table), interleaved);
}

TEST_F(SamplingViews, ErrorsLeaveTheResults) {
  Samples<> samples = farthest_points(exec, cloud, count);
  const auto refuses = [&](const auto& points, int64_t wanted, auto&& results,
                           std::string_view cause) {
    return fails_with([&] { farthest_points(exec, points, wanted, results); },
                      {"plesio::farthest_points", cause});
  };
  EXPECT_TRUE(refuses(cloud, -1, samples, "count is -1"));
  EXPECT_TRUE(refuses(cloud, int64_t{1} << 31, samples, "count is 2147483648"));
  EXPECT_TRUE(refuses(RowMajor<float***>("points", 2, 5, 3), 3, samples, "BatchedSamples"));
  EXPECT_TRUE(refuses(cloud, 3, SampleViews{}, "need a View for indices"));
  EXPECT_TRUE(
      refuses(cloud, 3, SampleViews{samples.indices}, "shape 12 but these points need 1 x 3"));
  EXPECT_TRUE(refuses(cloud, 3, SampleViews{RowMajor<float*>("indices", 3)}, "integers"));
  EXPECT_EQ(to_picks(samples), right);
}

TEST_F(SamplingViews, ASecondCallAllocatesNothing) {
  for (const Backend backend : backends()) {
    Workspace workspace;
    Samples<> samples;
    const auto sample = [&] {
      farthest_points(exec, cloud, count, samples, {.backend = backend, .workspace = &workspace});
    };
    sample();
    spoil(samples.indices);
    EXPECT_EQ(allocations_in(sample), 0);
    EXPECT_EQ(to_picks(samples), right);
  }
}

#if defined(KOKKOS_ENABLE_CUDA)
TEST_F(SamplingViews, AGraphSamplesNewPoints) {
  const Stream stream;
  const Space on_stream(stream);
  for (const Backend backend : backends()) {
    if (!can_capture(backend)) continue;
    for (const int size : {200, 20'000, 100'000}) {  // A block, a cluster and a grid.
      const auto points = to_points<float>(make.cloud(size));
      Workspace workspace;
      Samples<> samples;
      const auto sample = [&] {
        farthest_points(on_stream, points, count, samples,
                        {.backend = backend, .workspace = &workspace});
      };
      sample();
      on_stream.fence();
      const Graph graph = capture(stream, sample);
      ASSERT_NE(graph, nullptr);

      const Problem next = make.self_problem(size);
      assign(points, next.points.values);
      ASSERT_EQ(cudaGraphLaunch(graph.get(), stream), cudaSuccess);
      on_stream.fence();
      EXPECT_EQ(to_picks(samples), brute_force(next, Sampling{count}));
    }
  }
}
#endif

}  // namespace
}  // namespace plesio::test
