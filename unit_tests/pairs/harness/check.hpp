#pragma once

#include <gtest/gtest.h>
#include <cstddef>
#include <vector>

#include "pairs/harness/scene.hpp"

namespace plesio::test {

inline constexpr RowLayout all_layouts[] = {RowLayout::compressed, RowLayout::row_major,
                                            RowLayout::column_major};

std::vector<Found> sorted(std::vector<Found> pairs);

/// Names the first difference.
testing::AssertionResult same_pairs(const std::vector<Found>& found,
                                    const std::vector<Found>& expected);

/// Expects the reference's pairs from each back end, in one order: from a new list, from a second
/// build of it, and from the search without a list. Returns the reference's pairs.
std::vector<Found> expect_exact(const Scene& scene, PairOptions options);

/// Expects the same entries from each back end, without a reference. Returns them.
std::vector<Found> expect_one_order(const Scene& scene, PairOptions options);

/// `expect_exact` in both precisions and all layouts, which must each give `count` pairs.
void expect_count(Scene scene, PairOptions options, std::size_t count);

}  // namespace plesio::test
