// Attacks on the filter's rounding bound.
#include <cmath>
#include <string>

#include "test_flat.hpp"
#include "vectors/sketch.hpp"

namespace plesio::test {
namespace {

/// Component c of vector i, from `noise` between -1 and 1. Queries have i = -1.
struct Attack {
  const char* name;
  double (*value)(int i, int c, double noise);
};

void PrintTo(const Attack& attack, std::ostream* out) {
  *out << attack.name;
}

constexpr Attack attacks[] = {
    {"LargeOffset", [](int, int, double noise) { return 4e6 + 8 * noise; }},
    {"TwoDistantClusters",
     [](int i, int, double noise) { return (i % 2 == 0 ? 1e4 : -1e4) + noise; }},
    {"MixedScales", [](int, int c, double noise) { return noise * std::pow(10, c % 13 - 6); }},
    {"OneHugeVector", [](int i, int, double noise) { return noise * (i == 77 ? 1e18 : 1); }},
    {"DistantQueries", [](int i, int, double noise) { return noise + (i < 0 ? 3e3 : 0); }},
    {"NearDuplicates",
     [](int i, int c, double noise) { return std::sin(c + i % 3) + 1e-6 * noise; }},
    {"BeyondHalf", [](int, int, double noise) { return 1e9 * noise; }},
    {"BelowHalf", [](int, int, double noise) { return 1e-12 * noise; }},
    {"SubnormalSquares", [](int, int, double noise) { return 1e-22 * noise; }},
    {"OverflowingSums",
     [](int i, int, double noise) { return (i % 5 == 0 ? 1e18 : 4e18) * noise; }},
    {"NormsOfEveryScale",
     [](int i, int, double noise) { return noise * std::pow(10, i < 0 ? 0 : i % 41 - 20); }},
    {"BestComeLast", [](int i, int, double noise) { return i < 0 ? 11 + noise : i / 200.0; }},
    {"AllEqual", [](int, int c, double) { return 0.1 * c; }},
    {"ManyZeros", [](int i, int, double noise) { return i % 3 == 0 ? 0 : noise; }},
    // Just short of halfway between two halves: rounding moves every component the same way.
    {"RoundingAllOneWay",
     [](int i, int, double noise) {
       return i % 4 == 0 ? 0.0 : (i % 4 == 1 ? -1 : 1) * (1 + 0x1p-11 * (1 + noise / 64));
     }},
};

Vectors draw(const Attack& attack, Random& random, int count, int dimensions, bool are_queries) {
  return Vectors::of(count, dimensions, [&](int i, int c) {
    return attack.value(are_queries ? -1 : i, c, 2 * random.uniform() - 1);
  });
}

/// `add` judges the scale by the majority, so they go in behind ordinary vectors, which then leave.
void add_whatever_their_scale(TestFlat& index, const Vectors& vectors) {
  Random random(3);
  Vectors all = Vectors::uniform(random, 2 * vectors.count(), vectors.dimensions);
  Ids ids(all.count(), vectors.count());
  all.values.insert(all.values.end(), vectors.values.begin(), vectors.values.end());
  for (int i = 0; i < vectors.count(); ++i) ids.push_back(i);
  index.add(all, ids);
  index.remove({vectors.count()});
}

using Bound = testing::TestWithParam<Attack>;

TEST_P(Bound, KeepsTheExactAnswer) {
  constexpr int dimensions = 72;
  constexpr int k = 7;
  Random random(1);
  const Vectors vectors = draw(GetParam(), random, 2000, dimensions, false);
  const Vectors queries = draw(GetParam(), random, 6, dimensions, true);
  for (const Metric metric : all_metrics) {
    Reference reference{{.metric = metric}};
    TestFlat index(dimensions, reference.options);
    reference.add(vectors);
    add_whatever_their_scale(index, vectors);
    const Answer best = reference.search(queries, k);
    EXPECT_TRUE(index.always_finds(best, queries, k)) << "metric " << static_cast<int>(metric);

    // A bound that a pair meets exactly, or nearly.
    const float edge = best.values[k - 1];
    const float bound = metric == Metric::squared_l2 ? std::sqrt(edge) : edge;
    EXPECT_TRUE(index.always_matches(reference.range_search(queries, bound), queries, bound))
        << "metric " << static_cast<int>(metric);
  }
}

/// The inequality itself, for every pair, with half sketches and a frame that may be a poor one.
TEST_P(Bound, HoldsForEveryPairOfHalfSketches) {
  using namespace detail::vectors;
  constexpr int dimensions = 40;
  Random random(2);
  const Vectors vectors = draw(GetParam(), random, 100, dimensions, false);
  const Vectors queries = draw(GetParam(), random, 3, dimensions, true);
  Half values[2][dimensions];
  float upper = 0;
  float lower = 0;
  const RowSketches<Half> row_sketch{{values[0], dimensions, 1, dimensions}, &upper, &lower};
  const Sketches<Half> query_sketch{values[1], dimensions, 1, dimensions};

  int checked = 0;
  for (const Metric metric : all_metrics) {
    Reference reference{{.metric = metric}};
    reference.add(vectors);
    const Answer all = reference.search(queries, vectors.count());
    std::vector<float> frame(dimensions + 1);
    if (metric != Metric::cosine) std::copy(vectors[1], vectors[2], frame.begin());
    const Sketcher<float, Half> sketcher{frame.data(), dimensions, metric};
    const auto norm = [](const float* v) { return squared_norm_of(OneLane{}, v, dimensions); };

    for (int exponent = -80; exponent <= 80; exponent += 8) {
      frame.back() = std::ldexp(1.F, exponent);
      for (std::size_t e = 0; e < all.ids.size(); ++e) {
        if (all.ids[e] < 0) continue;
        const float* query = queries[static_cast<int>(e) / vectors.count()];
        const float* row = vectors[all.ids[e]];
        const QueryBound bound =
            sketcher.sketch_query(OneLane{}, query, norm(query), query_sketch, 0);
        sketcher.sketch_row(OneLane{}, row, norm(row), row_sketch, 0);
        if (bound.is_wild()) continue;
        double product = 0;
        for (int c = 0; c < dimensions; ++c)
          product += double{widen(values[0][c])} * widen(values[1][c]);
        const double key = metric == Metric::squared_l2 ? all.values[e] : -all.values[e];
        const double closeness = bound.offset - bound.factor * key;
        ASSERT_LT(product + lower - bound.slack, closeness) << exponent << ", entry " << e;
        ASSERT_GT(product + upper + bound.slack, closeness) << exponent << ", entry " << e;
        checked += std::isfinite(upper) ? 1 : 0;
      }
    }
  }
  EXPECT_GT(checked, 100);
}

INSTANTIATE_TEST_SUITE_P(Attacks, Bound, testing::ValuesIn(attacks),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plesio::test
