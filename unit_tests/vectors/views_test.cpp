// What FlatIndex does with the caller's own Views.
#include <plesio/flat_index.hpp>

#include <stdexcept>

#include "reference.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

// A copy would share the original's memory.
static_assert(!std::is_copy_constructible_v<FlatIndex<>> &&
              !std::is_copy_assignable_v<FlatIndex<>>);

class FlatViews : public testing::Test {
 protected:
  FlatViews() { index_.add(exec_, to_view<float**>(std::vector{1, 0, 0, 2, 3, 3}, 3, 2)); }

  Space exec_;
  FlatIndex<Memory> index_{exec_, 2, {.metric = Metric::inner_product}};
  RowMajor<float* [2]> queries_ = to_view<float* [2]>(std::vector{1, 0, 0, 1}, 2);
  Kokkos::View<int**, Kokkos::LayoutLeft, Memory> ids_{"ids", 2, 2};
  RowMajor<float**> scores_{"scores", 2, 2};
};

TEST_F(FlatViews, AreFilledInAnyLayout) {
  const RowMajor<std::int64_t*> counts("counts", 2);
  for (const Backend backend : backends()) {
    assign(ids_, std::vector(4, 9));
    index_.search(exec_, queries_, 2, VectorViews{.ids = ids_, .scores = scores_, .counts = counts},
                  {.backend = backend});
    EXPECT_EQ(to_vector(ids_), (std::vector{2, 2, 0, 1}));
    EXPECT_EQ(to_vector(scores_), (std::vector<float>{3, 1, 3, 2}));
    EXPECT_EQ(to_vector(counts), (Ids{2, 2}));
  }
}

TEST_F(FlatViews, MustFitTheSearch) {
  const auto refuses = [&](int k, const VectorViews& views, const char* cause) {
    return fails_with([&] { index_.search(exec_, queries_, k, views); }, {cause});
  };
  EXPECT_TRUE(refuses(3, {.ids = ids_}, "ids is 2 x 2 but must be 2 x 3"));
  EXPECT_TRUE(refuses(2, {.ids = scores_}, "ids must hold"));
  EXPECT_TRUE(refuses(2, {.ids = ids_, .squared_distances = scores_}, "gives scores"));
  index_.add(exec_, queries_, to_view<std::int64_t*>(Ids{5, std::int64_t{1} << 31}, 2));
  EXPECT_TRUE(refuses(2, {.ids = ids_}, "ids up to 2147483648"));
  index_.reset();
  index_.add(exec_, queries_, to_view<std::int64_t*>(Ids{5, -7'000'000'000}, 2));
  EXPECT_TRUE(refuses(2, {.ids = ids_}, "ids down to -7000000000"));
}

TEST_F(FlatViews, AddReportsProgressAndMayBeCancelled) {
  const auto cancel = [](const Progress&) { throw std::domain_error("stop"); };
  EXPECT_THROW(index_.add(exec_, queries_, {.progress = cancel}), std::domain_error);
  EXPECT_EQ(index_.size(), 3);

  Progress last{};
  index_.add(exec_, queries_, {.progress = [&](const Progress& now) { last = now; }});
  EXPECT_EQ(last.done, 2);
  EXPECT_EQ(last.total, 2);
  EXPECT_EQ(index_.size(), 5);
}

TEST_F(FlatViews, TakeNarrowIdsAndWideWords) {
  index_.add(exec_, queries_, to_view<int*>(std::vector{63, 100}, 2));
  const auto allowed = to_view<std::uint64_t*>(std::vector{1ULL << 63, 1ULL << 36}, 2);
  EXPECT_EQ(to_vector(index_.search(exec_, queries_, 1, {.allowed = allowed}).ids), (Ids{63, 100}));
}

TEST_F(FlatViews, AreReusedWithoutAllocating) {
  Workspace workspace;
  VectorNeighbors<Memory> best;
  const auto search = [&] {
    index_.search(exec_, queries_, 2, best, {.method = Method::gemm, .workspace = &workspace});
  };
  search();
  EXPECT_EQ(allocations_in(search), 0);
  EXPECT_EQ(to_vector(best.ids), (Ids{2, 0, 2, 1}));
}

TEST_F(FlatViews, FollowAnIndexThatMoves) {
  FlatIndex other(exec_, 5);
  other = std::move(index_);
  EXPECT_EQ(to_vector(other.search(exec_, queries_, 1).ids), (Ids{2, 2}));
  const FlatIndex<Memory> last(std::move(other));
  EXPECT_EQ(last.size(), 3);
}

#if defined(KOKKOS_ENABLE_CUDA)

// The graph must hold the steps for any queries: among these, one is NaN, and one so far away that
// it is scanned directly.
TEST(FlatGraph, ReplaysOnNewQueries) {
  constexpr int dimensions = 70;
  constexpr int count = 20;
  Random random(1);
  const Vectors vectors = Vectors::uniform(random, 3000, dimensions);
  const Vectors first = Vectors::uniform(random, count, dimensions);
  Vectors second = Vectors::uniform(random, count, dimensions);
  second[3][69] = not_a_float;
  second[7][0] = 1e9;
  Reference reference;
  reference.add(vectors);

  const Stream stream;
  const Kokkos::Cuda exec(static_cast<cudaStream_t>(stream));
  FlatIndex index(exec, dimensions);
  index.add(exec, to_view<float**>(vectors.values, vectors.count(), dimensions));
  for (const Backend backend : backends()) {
    if (!can_capture(backend)) continue;
    for (const Method method : {Method::brute_force, Method::gemm}) {
      const auto queries = to_view<float**>(first.values, count, dimensions);
      Workspace workspace;
      VectorNeighbors<Memory> best;
      const auto search = [&] {
        index.search(exec, queries, 5, best, {{}, backend, method, &workspace});
      };
      search();
      const Graph graph = capture(stream, search);
      ASSERT_TRUE(graph != nullptr) << to_string(backend) << ", " << to_string(method);
      assign(queries, second.values);
      ASSERT_EQ(cudaGraphLaunch(graph.get(), stream), cudaSuccess);
      const Answer found{to_vector(best.ids), to_vector(best.squared_distances),
                         to_vector_of<std::int64_t>(best.counts)};
      EXPECT_TRUE(same(found, reference.search(second, 5)))
          << to_string(backend) << ", " << to_string(method);
    }
  }
}

#endif

}  // namespace
}  // namespace plesio::test
