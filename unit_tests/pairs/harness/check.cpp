#include "pairs/harness/check.hpp"

#include <algorithm>
#include <optional>

#include "pairs/harness/reference.hpp"
#include "pairs/harness/runner.hpp"
#include "support/runtime.hpp"

namespace plesio::test {

std::vector<Found> sorted(std::vector<Found> pairs) {
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

testing::AssertionResult same_pairs(const std::vector<Found>& found,
                                    const std::vector<Found>& expected) {
  const auto [ours, theirs] = std::ranges::mismatch(found, expected);
  if (ours == found.end() && theirs == expected.end()) return testing::AssertionSuccess();
  auto failure = testing::AssertionFailure();
  failure << found.size() << " pairs for " << expected.size() << " expected";
  if (ours != found.end()) failure << "; found " << *ours;
  if (theirs != expected.end()) failure << "; expected " << *theirs;
  return failure;
}

std::vector<Found> expect_exact(const Scene& scene, PairOptions options) {
  const std::vector<Found> stored = reference_pairs(scene, options);
  PairOptions bare = options;
  bare.skin = bare.relative_skin = 0;
  std::vector<Found> in_reach =
      options.skin + options.relative_skin == 0 ? stored : reference_pairs(scene, bare);

  std::optional<std::vector<Found>> first_order;
  for (const Backend backend : backends()) {
    SCOPED_TRACE(to_string(backend));
    options.backend = backend;
    const auto list = make_list(options, scene.is_double);
    for (int build = 0; build < 2; ++build) {
      list->build(scene);
      const std::vector<Found> entries = list->entries(scene);
      if (!first_order) {
        first_order = entries;
        EXPECT_TRUE(same_pairs(options.sort_rows ? entries : sorted(entries), stored));
      }
      EXPECT_TRUE(same_pairs(entries, *first_order)) << "in build " << build;
    }
    EXPECT_FALSE(list->needs_rebuild(scene));
    EXPECT_TRUE(same_pairs(list->pairs_in_reach(scene), in_reach));
    PairOptions unordered = options;
    unordered.sort_rows = false;
    EXPECT_TRUE(same_pairs(unlisted_pairs(scene, unordered), in_reach));
  }
  return in_reach;
}

std::vector<Found> expect_one_order(const Scene& scene, PairOptions options) {
  std::optional<std::vector<Found>> first_order;
  for (const Backend backend : backends()) {
    options.backend = backend;
    const auto list = make_list(options, scene.is_double);
    list->build(scene);
    list->build(scene);  // Padded rows now take a single pass.
    if (first_order) {
      EXPECT_TRUE(same_pairs(list->entries(scene), *first_order)) << to_string(backend);
    } else {
      first_order = list->entries(scene);
    }
  }
  return std::move(first_order).value_or(std::vector<Found>());
}

void expect_count(Scene scene, PairOptions options, std::size_t count) {
  for (const bool is_double : {false, true}) {
    for (const RowLayout layout : all_layouts) {
      scene.is_double = is_double;
      options.layout = layout;
      EXPECT_EQ(expect_exact(scene, options).size(), count);
    }
  }
}

}  // namespace plesio::test
