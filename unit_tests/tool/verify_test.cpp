#include "tool/verify.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numeric>

namespace plesio::tool {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

Search<float> self_search(const std::vector<float>& line, const SearchSettings& settings) {
  return {settings, {line, 1}, {line, 1}, true};
}

TEST(Verify, AcceptsOnlyTheExactAnswer) {
  const std::vector<float> line = {0, 1, -1, nan};
  const Search<float> search = self_search(line, {.k = 2});
  const Answer<float> right = {
      {0, 1, 1, 0, 2, 0, -1, -1}, {0, 1, 0, 1, 0, 1, infinity, infinity}, {2, 2, 2, 0}};
  EXPECT_EQ(verify(search, right), 4U);

  const auto expect_mismatch = [&](auto damage, const char* message) {
    Answer<float> wrong = right;
    damage(wrong);
    EXPECT_THAT([&] { verify(search, wrong); },
                testing::ThrowsMessage<Mismatch>(testing::HasSubstr(message)));
  };
  expect_mismatch([](auto& a) { a.indices[1] = 2; },
                  "query 0, neighbor 1: the search gave index 2");
  expect_mismatch([](auto& a) { a.squared_distances[3] = std::nextafter(1.F, 2.F); }, "1.00000012");
  expect_mismatch([](auto& a) { a.squared_distances[0] = -0.F; }, "distance -0");
  expect_mismatch([](auto& a) { a.squared_distances[7] = nan; }, "query 3, neighbor 1");
  expect_mismatch([](auto& a) { a.counts[3] = 1; }, "query 3: the search counted 1");
}

TEST(Verify, ExpectsABallInIndexOrderWithItsBoundary) {
  const std::vector<float> line = {0, 2, 3};
  const Search<float> search = self_search(line, {.k = 1, .radius = 2, .exclude_self = true});
  EXPECT_EQ(verify(search, {{1, 0, 1}, {4, 4, 1}, {1, 1, 1}}), 3U);
  EXPECT_THROW(verify(search, {{1, 2, 1}, {4, 1, 1}, {1, 1, 1}}), Mismatch);
}

TEST(Verify, SumsInTheOrderOfTheContract) {
  // Floats near 2^24 are 2 apart, so a 1 is lost there unless it has met another 1 first.
  const auto expect_sum = [](std::size_t a, std::size_t b, float expected) {
    const std::vector<float> origin(40);
    std::vector<float> point(40);
    point[0] = 4096;
    point[a] = point[b] = 1;
    const Search<float> search{{.k = 1}, {point, 40}, {origin, 40}};
    EXPECT_NO_THROW(verify(search, {{0}, {expected}, {1}})) << a << ' ' << b;
  };
  expect_sum(1, 2, 0x1p24F);
  expect_sum(2, 3, 0x1p24F + 2);
  expect_sum(1, 33, 0x1p24F + 2);
  expect_sum(32, 33, 0x1p24F);
}

TEST(Verify, SamplesThroughToTheLastQuery) {
  std::vector<float> line(1500);
  std::iota(line.begin(), line.end(), 0.F);
  Answer<float> answer{std::vector<std::int32_t>(line.size()), std::vector<float>(line.size()),
                       std::vector<std::int32_t>(line.size(), 1)};
  std::iota(answer.indices.begin(), answer.indices.end(), 0);
  EXPECT_EQ(verify(self_search(line, {.k = 1}), answer), 1000U);

  answer.indices.back() = 0;
  EXPECT_THROW(verify(self_search(line, {.k = 1}), answer), Mismatch);
}

}  // namespace
}  // namespace plesio::tool
