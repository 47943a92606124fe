// Searches under Norm::l1 and Norm::linf.
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/runner.hpp"
#include "support/errors.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Norms);

constexpr std::array other_norms = {Norm::l1, Norm::linf};

TEST_P(Norms, EachOrdersInItsOwnWay) {
  const Problem problem{"three points", GetParam(), {2, {4, -4, 6, 0, 5, 2}}, Rows{2, {0, 0}}};
  const auto expect = [&](Norm norm, const std::vector<int32_t>& indices,
                          const std::vector<double>& distances) {
    const Answer answer = make_runner(problem)->answer({.k = 3, .norm = norm}, {});
    EXPECT_EQ(answer.indices, indices);
    EXPECT_EQ(answer.squared_distances, distances);
  };
  expect(Norm::l1, {1, 2, 0}, {6, 7, 8});
  expect(Norm::l2, {2, 0, 1}, {29, 32, 36});
  expect(Norm::linf, {0, 2, 1}, {4, 5, 6});
}

TEST_P(Norms, EveryShape) {
  for (const Norm norm : other_norms) {
    for (const Shape shape : all_shapes) {
      const Problem problem = Generator(shape, GetParam()).self_problem(150);
      EXPECT_TRUE(is_exact(problem, each_kind(problem, 9, true, norm), direct_paths()));
    }
  }
}

TEST_P(Norms, TiesAtEachSizeOfK) {
  const Problem problem = Generator(Shape::lattice, GetParam()).problem(700, 40);
  for (const Norm norm : other_norms) {
    for (const int k : {0, 1, 2, 16, 17, 32, 33, 130, 701}) {
      EXPECT_TRUE(is_exact(problem, {{.k = k, .norm = norm}}, direct_paths()));
    }
  }
}

TEST_P(Norms, EachDimension) {
  for (const Norm norm : other_norms) {
    for (const int dimensions : {1, 2, 4, 9, 16, 17, 33, 70}) {
      const Problem problem = Generator(Shape::non_finite, GetParam(), dimensions).problem(130, 40);
      EXPECT_TRUE(is_exact(problem, each_kind(problem, 5, false, norm)));
    }
  }
}

TEST_P(Norms, RadiiAreNotSquared) {
  const Problem problem = Generator(Shape::lattice, GetParam()).problem(300, 40);
  for (const Norm norm : other_norms) {
    Question question{.k = 30, .norm = norm};
    for (const double radius : {0.0, 0.5, 2.0}) {
      question.radius = radius;
      EXPECT_TRUE(is_exact(problem, {question}));
    }
    for (int i = 0; i < 40; ++i) question.radii.push_back(i % 4);
    EXPECT_TRUE(is_exact(problem, {question}));
  }
}

TEST_P(Norms, LargeSearchesTakeTheTree) {
  const Problem problem = Generator(Shape::uniform, GetParam()).self_problem(50'000);
  const auto runner = make_runner(problem);
  for (const Norm norm : other_norms) {
    const Question question{.k = 4, .norm = norm};
    EXPECT_TRUE(is_right(runner->answer(question, {}), problem, question));
    EXPECT_EQ(runner->plan().method, Method::tree);
  }
}

TEST_P(Norms, RefuseWhatOnlyL2Has) {
  const auto runner = make_runner(Generator(Shape::uniform, GetParam()).self_problem(50));
  for (const Norm norm : other_norms) {
    EXPECT_TRUE(
        fails_with([&] { runner->answer({.k = 3, .norm = norm}, {.method = Method::gemm}); },
                   {"plesio::knn", to_string(norm), "gemm"}));
    EXPECT_TRUE(fails_with(
        [&] {
          runner->answer(
              {.kind = Kind::radius_search, .radius = 1, .norm = norm, .is_squared = true}, {});
        },
        {"plesio::radius_search", to_string(norm), "does not square"}));
  }
}

}  // namespace
}  // namespace plesio::test
