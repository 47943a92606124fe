#include <gtest/gtest.h>
#include <plesio/ivf_flat_index.hpp>
#include <plesio/ivf_pq_index.hpp>

#include "model.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

// A copy would share the original's memory.
static_assert(!std::is_copy_constructible_v<IvfPqIndex<>> &&
              !std::is_copy_assignable_v<IvfPqIndex<>>);

class IvfViews : public testing::Test {
 protected:
  IvfViews() {
    index_.train(exec_, vectors_, brief_training());
    index_.add(exec_, vectors_);
    whole_.train(exec_, vectors_, brief_training());
    whole_.add(exec_, vectors_);
  }

  Space exec_;
  RowMajor<float**> vectors_ = to_view<float**>(clustered(900, 16).values, 900, 16);
  IvfPqIndex<Memory> index_{exec_, 16, 7, 16, {.bits = 4}};
  IvfFlatIndex<Memory> whole_{exec_, 16, 7};
};

TEST_F(IvfViews, TheCallersOwnResults) {
  const auto queries = Kokkos::subview(vectors_, Kokkos::pair(10, 30), Kokkos::ALL());
  const auto expected = index_.search(exec_, queries, 3, 2);
  const RowMajor<std::int32_t**> ids("ids", 20, 3);
  const RowMajor<float**> distances("distances", 20, 3);
  index_.search(exec_, queries, 3, 2, VectorViews{.ids = ids, .squared_distances = distances});
  EXPECT_EQ(to_vector_of<std::int64_t>(ids), to_vector(expected.ids));
  EXPECT_EQ(to_vector(distances), to_vector(expected.squared_distances));
  EXPECT_TRUE(fails_with([&] { index_.search(exec_, queries, 4, 2, VectorViews{.ids = ids}); },
                         {"ids is 20 x 3 but must be 20 x 4"}));
}

TEST_F(IvfViews, ARepeatedSearchAllocatesNothing) {
  for (const Backend backend : backends()) {
    Workspace workspace;
    VectorNeighbors<Memory> best;
    const auto search = [&] {
      index_.search(exec_, vectors_, 2, 5, best,
                    {.rerank = {vectors_}, .backend = backend, .workspace = &workspace});
      whole_.search(exec_, vectors_, 2, 5, best, {{}, backend, Method::gemm, &workspace});
      exec_.fence();
    };
    search();
    EXPECT_EQ(allocations_in(search), 0);
  }
}

TEST_F(IvfViews, MovingLeavesAnUntrainedIndex) {
  const auto expected = to_vector(index_.search(exec_, vectors_, 1, 2).ids);
  const IvfPqIndex<Memory> moved = std::move(index_);
  EXPECT_EQ(to_vector(moved.search(exec_, vectors_, 1, 2).ids), expected);
  EXPECT_FALSE(index_.is_trained());  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(index_.bytes(), 0U);

  const IvfFlatIndex<Memory> moved_whole = std::move(whole_);
  EXPECT_EQ(moved_whole.size(), 900);
  EXPECT_FALSE(whole_.is_trained());  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(whole_.bytes(), 0U);
}

#if defined(KOKKOS_ENABLE_CUDA)
TEST_F(IvfViews, AGraphCapturesASearch) {
  const Stream stream;
  for (const Backend backend : backends()) {
    if (!can_capture(backend)) continue;
    const Kokkos::Cuda exec(stream);
    Workspace workspace;
    VectorNeighbors<Memory> best;
    VectorNeighbors<Memory> best_whole;
    const auto search = [&] {
      index_.search(exec, vectors_, 3, 5, best, {.backend = backend, .workspace = &workspace});
      whole_.search(exec, vectors_, 3, 5, best_whole, {{}, backend, Method::gemm, &workspace});
    };
    search();
    exec.fence();
    const auto expected = std::pair{to_vector(best.ids), to_vector(best_whole.ids)};
    Kokkos::deep_copy(best.ids, 0);
    Kokkos::deep_copy(best_whole.ids, 0);

    const Graph graph = capture(stream, search);
    ASSERT_NE(graph, nullptr);
    ASSERT_EQ(cudaGraphLaunch(graph.get(), stream), cudaSuccess);
    exec.fence();
    EXPECT_EQ(std::pair(to_vector(best.ids), to_vector(best_whole.ids)), expected);
  }
}
#endif

}  // namespace
}  // namespace plesio::test
