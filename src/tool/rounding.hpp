// An index holds floats. Rounding doubles to them is harmless while it moves a vector by far less
// than the distance to its neighbors, which fails for data that lie far from the origin.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tool/search.hpp"

namespace plesio::tool {

/// A row, and how far rounding to float moves it.
struct Rounding {
  std::size_t row = 0;
  double error = 0;
};

/// The first row with a finite value that no float can hold.
std::optional<std::size_t> find_overflow(const Cloud<double>& vectors);

/// A few finite rows from all over the table.
std::vector<Rounding> sample_roundings(const Cloud<double>& vectors);

/// One of the sampled rows that rounding mixes up with their neighbors, if more than a few are.
std::optional<Rounding> find_lost_detail(const Cloud<double>& vectors);

/// The same for queries, given for each of `sample` a row of squared distances to what is stored.
std::optional<Rounding> find_lost_detail(std::span<const Rounding> sample,
                                         const Cloud<float>& squared_distances);

}  // namespace plesio::tool
