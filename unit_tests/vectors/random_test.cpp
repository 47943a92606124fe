// The long run of FlatIndex, on ordinary and awkward vectors.
#include <algorithm>
#include <cmath>
#include <optional>

#include "support/arena.hpp"
#include "support/long_run.hpp"
#include "support/runtime.hpp"
#include "test_flat.hpp"

namespace plesio::test {
namespace {

enum class Spread {
  uniform,
  ties,
  duplicates,
  mixed_lengths,
  mixed_axes,
  far_from_origin,
  line,
  sparse
};

/// Its values stay in the range of a half.
Vectors spread_vectors(Random& random, Spread spread, int count, int dimensions) {
  Vectors made = Vectors::uniform(random, count, dimensions);
  for (int i = 0; i < count; ++i) {
    const float* earlier = made[random.below(i / 4 + 1)];
    const float length = std::ldexp(1.0F, static_cast<int>(random.below(21)) - 8);
    const bool is_zero = random.one_in(4);
    for (int c = 0; c < dimensions; ++c) {
      float& x = made[i][c];
      switch (spread) {
        case Spread::uniform: break;
        case Spread::ties: x = std::round(x); break;
        case Spread::duplicates: x = earlier[c]; break;
        case Spread::mixed_lengths: x *= length; break;
        case Spread::mixed_axes: x = std::ldexp(x, 12 - 5 * (c % 7)); break;
        case Spread::far_from_origin: x += 300; break;
        case Spread::line: x = made[i][0]; break;
        case Spread::sparse: x = is_zero || !random.one_in(4) ? 0 : x; break;
      }
      if (std::fabs(x) < 0x1p-14F) x = 0;  // A cosine index refuses a vector of subnormal halves.
    }
  }
  return made;
}

struct VectorCase {
  Vectors queries;
  int k = 0;
  std::optional<float> bound = {};  ///< Makes it a range search.
  Way way = {};
  std::string path = {};
  Answer expected = {};
  Answer found = {};
};

/// Some queries become stored vectors, and a few get a component that is not finite.
void vary_queries(Random& random, const Vectors& stored, Vectors& queries) {
  for (int q = 0; q < queries.count(); ++q) {
    if (random.one_in(4))
      std::copy_n(stored[random.below(stored.count())], stored.dimensions, queries[q]);
    if (random.one_in(50)) queries[q][0] = random.pick({not_a_float, infinite});
  }
}

void choose_question(Random& random, const Reference& reference, VectorCase& one) {
  one.k = random.one_in(10) ? random.pick({0, 100, 400}) : random.pick({1, 2, 10, 33});
  one.expected = reference.search(one.queries, one.k, one.way.allowed);
  if (one.k > 0 && random.one_in(3)) {
    const float edge = one.expected.values[one.k - 1];
    one.bound = reference.options.metric == Metric::squared_l2 ? std::sqrt(edge) : edge;
    one.expected = reference.range_search(one.queries, *one.bound, one.way.allowed);
  }
  one.path = std::string(to_string(one.way.backend)) + '/' +
             std::string(to_string(one.way.method)) + (one.bound ? " range_search" : " search");
}

void examine_flat_index(Trial& trial, const std::vector<Backend>& choices) {
  Random random(trial.seed());
  Reference reference{
      {random.pick(all_metrics), random.pick({Storage::float32, Storage::float16})}};
  const int dimensions = random.pick({1, 3, 4, 17, 32, 64, 65, 128, 150, 256, 300});
  const int count = 1 + static_cast<int>(random.below(random.pick({40, 700, 700, 3000})));
  const auto spread = static_cast<Spread>(random.below(static_cast<int>(Spread::sparse) + 1));
  // An index refuses to blur such vectors in half.
  if (spread == Spread::far_from_origin) reference.options.storage = Storage::float32;
  const double scale =
      reference.options.storage == Storage::float16 ? 1 : random.pick({1.0, 0x1p-30, 0x1p30});
  const auto draw = [&](int rows) {
    return spread_vectors(random, spread, rows, dimensions).times(scale);
  };
  const auto some_way = [&] {
    return Way{.backend = random.pick(choices),
               .from_host = random.one_in(5),
               .column_major = random.one_in(5)};
  };

  const Vectors vectors = draw(count);
  Ids ids(random.one_in(3) ? count : 0);
  for (std::int64_t& id : ids) id = random.below(2 * count);
  reference.add(vectors, ids);
  Way adding = some_way();
  std::vector<bool> allowed(random.below(2 * count));
  std::generate(allowed.begin(), allowed.end(), [&] { return random.one_in(2); });

  std::vector<VectorCase> cases;
  while (cases.size() < 16) {
    const int queries = random.pick({1, 2, 9, 20, 140});
    if (queries > 2 && queries * count * (dimensions + 40) > 3'000'000) continue;
    VectorCase one{.queries = draw(queries), .way = some_way()};
    vary_queries(random, vectors, one.queries);
    one.way.method = random.pick({Method::automatic, Method::brute_force, Method::gemm});
    if (random.one_in(4)) one.way.allowed = &allowed;
    choose_question(random, reference, one);
    cases.push_back(std::move(one));
  }

  trial.on_main_thread([&] {
    TestFlat index(dimensions, reference.options);
    adding.workspace = shared_workspace_or(nullptr);
    trial.on_path(std::string(to_string(adding.backend)) + " add",
                  [&] { index.add(vectors, ids, adding); });
    for (VectorCase& one : cases) {
      one.way.workspace = adding.workspace;
      trial.on_path(one.path, [&] {
        one.found = one.bound ? index.range_search(one.queries, *one.bound, one.way)
                              : index.search(one.queries, one.k, one.way);
      });
    }
  });
  for (const VectorCase& one : cases) trial.record(one.path, same(one.found, one.expected));
}

TEST(LongRun, FlatIndex) {
  const std::vector<Backend> choices = backends();
  long_run([&](Trial& trial) { examine_flat_index(trial, choices); });
}

}  // namespace
}  // namespace plesio::test
