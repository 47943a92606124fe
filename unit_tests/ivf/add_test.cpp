#include <algorithm>
#include <limits>

#include "folder.hpp"
#include "model.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

TEST(IvfAdd, RandomHistoriesMatchTheModel) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(10); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const int subquantizers = random.pick({3, 8, 12, 32});
    const int dimensions = 2 * subquantizers;
    const int lists = random.pick({1, 5, 60});
    TestIvf index(dimensions, lists, subquantizers,
                  {4 + seed % 5, random.pick({Metric::squared_l2, Metric::inner_product})});
    index.train(clustered(300, dimensions), brief_training());
    Model model(index);
    Workspace workspace;
    workspace.set_cap(300'000);

    const Vectors queries = clustered(4, dimensions, 2);
    for (int step = 0; step < 14; ++step) {
      const Backend backend = random.pick(backends());
      const Placement where{random.one_in(2), random.one_in(2)};
      Ids ids(random.pick({1, 31, 100, 900}));
      std::ranges::generate(ids, [&] { return random.below(2000) << (random.one_in(9) ? 40 : 0); });
      if (random.one_in(4)) {
        ASSERT_EQ(index.remove(ids, {backend, &workspace}, where), model.remove(ids));
      } else {
        const Vectors added = clustered(static_cast<int>(ids.size()), dimensions, random.bits());
        if (random.one_in(2)) ids.clear();
        index.add(added, ids, {.backend = backend, .workspace = &workspace}, where);
        model.add(added, ids);
      }
      ASSERT_EQ(index.facts().list_sizes, model.list_sizes());
    }
    const int k = static_cast<int>(index.facts().size);
    const Answer everything = model.search(queries, k, lists);
    EXPECT_TRUE(index.always_finds(everything, queries, k, lists));
    const Ids some(everything.ids.begin(), everything.ids.begin() + std::min(k, 200));
    for (const Backend backend : backends()) {
      EXPECT_EQ(index.reconstruct(some, {backend}).values, model.reconstruct(some).values);
    }
    EXPECT_LE(workspace.bytes(), workspace.cap());
  }
}

TEST(IvfAdd, SmallAdditionsSeldomReallocateAndKeepTheMemoryBound) {
  constexpr int lists = 10;
  constexpr int plenty = 1'000'000;
  const Vectors vectors = clustered(200, 16);
  for (const int subquantizers : {2, 16}) {
    int left = plenty;
    TestIvf index(16, lists, subquantizers, {.bits = 4, .allocator = counted_allocator(&left)});
    index.train(vectors, brief_training());
    const std::size_t slot = subquantizers / 2 + 16;
    const std::size_t fixed = index.bytes() + 1024;
    Workspace workspace;
    for (int call = 1; call <= 400; ++call) {
      index.add(vectors, {}, {.workspace = &workspace});
      const std::size_t partly_filled = call < 20 ? slot * 32 * lists : 0;
      ASSERT_LE(index.bytes(), fixed + partly_filled + slot * 200 * call);
    }
    EXPECT_LT(plenty - left, 60);

    EXPECT_EQ(index.remove(ids_below(70'000)), 70'000);
    EXPECT_LE(index.bytes(), fixed + slot * 10'000);
  }
}

TEST(IvfAdd, IdsCountOnAfterRemovalAndRestartAfterReset) {
  const Vectors vectors = clustered(40, 4);
  const Vectors one = rows_of(vectors, 0, 1);
  TestIvf index = filled_index(vectors, 2, 2, {.bits = 4});
  EXPECT_EQ(index.remove(ids_below(99)), 40);
  index.add(one);
  EXPECT_EQ(index.search(one, 2, 2).ids, (Ids{40, -1}));
  index.reset();
  index.add(one);
  EXPECT_EQ(index.search(one, 2, 2).ids, (Ids{0, -1}));
  EXPECT_TRUE(fails_with([&] { index.reconstruct({0, 40, 41}); }, {"id 40, at ids(1)"}));
  index.add(one, {std::numeric_limits<std::int64_t>::max()});
  EXPECT_TRUE(fails_with([&] { index.add(one); }, {"cannot count on"}));
}

TEST(IvfAdd, AFailureLeavesTheIndexAsItWas) {
  const Folder folder;
  const Vectors good = clustered(3000, 8);
  for (const Backend backend : backends()) {
    int left = 100;
    TestIvf index = filled_index(good, 5, 4, {.bits = 4, .allocator = counted_allocator(&left)});
    index.add(rows_of(good, 0, 1));  // Leaves room, which a failing call then writes to.
    index.save(folder / "before");
    Workspace workspace;
    workspace.set_cap(200'000);
    AddOptions options{.backend = backend, .workspace = &workspace};
    const auto refuses = [&](const Vectors& vectors, const Ids& ids, std::string_view cause) {
      EXPECT_TRUE(fails_with([&] { index.add(vectors, ids, options); }, {cause}));
      index.save(folder / "after");
      EXPECT_TRUE(bytes_of(folder / "before") == bytes_of(folder / "after")) << cause;
    };

    Vectors bad = good;
    bad[2990][0] = infinite;
    bad[2900][7] = not_a_float;
    refuses(bad, {}, "vector 2900 has a NaN");
    bad[2500][1] = 1e30F;
    refuses(bad, {}, "vector 2500 is longer than");
    Ids ids = ids_below(3000);
    ids[2800] = -1;
    refuses(good, ids, "the id of vector 2800 is -1");
    refuses(good, {1, 2}, "3000 vectors but 2 ids");
    refuses(clustered(3, 9), {}, "vectors have 9 components but the index has 8");

    options.progress = [](const Progress&) { throw std::domain_error("stop"); };
    EXPECT_THROW(index.add(rows_of(good, 0, 200), {}, options), std::domain_error);
    options.progress = {};
    left = 0;
    refuses(good, {}, "out of memory");
    left = 1;
    refuses(clustered(20'000, 8), {}, "out of memory");
    left = 1;
    EXPECT_TRUE(fails_with([&] { index.remove({7}, {backend}); }, {"out of memory"}));
    refuses(good, {1}, "but 1 ids");
  }
}

TEST(IvfAdd, PagesFromTheHostAndReportsProgress) {
  const Folder folder;
  const Vectors vectors = clustered(40'000, 128);
  TestIvf index = filled_index(vectors, 4, 16, {.bits = 4});
  index.save(folder / "resident");
  for (const Backend backend : backends()) {
    index.reset();
    Ids done;
    const auto progress = [&](const Progress& now) {
      EXPECT_STREQ(now.stage, "adding");
      EXPECT_EQ(now.total, 40'000);
      done.push_back(now.done);
    };
    index.add(vectors, ids_below(40'000), {progress, backend}, {.on_host = true});
    ASSERT_GE(done.size(), 2U);
    EXPECT_TRUE(std::ranges::is_sorted(done));
    EXPECT_EQ(done.back(), 40'000);
    index.save(folder / "paged");
    EXPECT_TRUE(bytes_of(folder / "resident") == bytes_of(folder / "paged"));
  }
}

}  // namespace
}  // namespace plesio::test
