#include "tool/verify.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iomanip>
#include <limits>
#include <string>

#include "tool/io/strings.hpp"

namespace plesio::tool {
namespace {

template <class Scalar>
struct Neighbor {
  Scalar squared_distance = std::numeric_limits<Scalar>::infinity();
  std::int32_t index = -1;

  auto operator<=>(const Neighbor&) const = default;
};

// Coordinate c goes to partial sum c mod 32, and the sums are added as a tree of adjacent pairs.
// Sums that stay zero change no bit, so the tree may start at the first level that holds the rest.
template <class Scalar>
Scalar squared_distance(std::span<const Scalar> a, std::span<const Scalar> b) {
  constexpr std::size_t lanes = 32;
  std::array<Scalar, lanes> sums{};
  for (std::size_t c = 0; c < a.size(); ++c) {
    const Scalar difference = a[c] - b[c];
    sums[c % lanes] += difference * difference;
  }
  for (std::size_t width = std::bit_ceil(std::min(a.size(), lanes)) / 2; width > 0; width /= 2) {
    for (std::size_t i = 0; i < width; ++i) sums[i] = sums[2 * i] + sums[2 * i + 1];
  }
  return sums[0];
}

// Replaces `found` by the real entries of one row.
template <class Scalar>
void brute_force(const Search<Scalar>& search, std::size_t query,
                 std::vector<Neighbor<Scalar>>& found) {
  const SearchSettings& settings = search.settings;
  const auto radius =
      static_cast<Scalar>(settings.radius.value_or(std::numeric_limits<double>::infinity()));

  found.clear();
  for (std::size_t point = 0; point < search.points.size(); ++point) {
    if (settings.exclude_self && point == query) continue;
    const Scalar distance = squared_distance(search.queries[query], search.points[point]);
    if (std::isfinite(distance) && distance <= radius * radius) {
      found.push_back({distance, static_cast<std::int32_t>(point)});
    }
  }

  const auto end = found.begin() + static_cast<std::ptrdiff_t>(std::min(settings.k, found.size()));
  if (!settings.radius) std::partial_sort(found.begin(), end, found.end());
  found.erase(end, found.end());
}

template <class Scalar>
bool same_bits(const Neighbor<Scalar>& a, const Neighbor<Scalar>& b) {
  return a == b && std::signbit(a.squared_distance) == std::signbit(b.squared_distance);
}

template <class Scalar>
std::string describe(const Neighbor<Scalar>& neighbor) {
  return io::concat("index ", neighbor.index, " at squared distance ",
                    std::setprecision(std::numeric_limits<Scalar>::max_digits10),
                    neighbor.squared_distance);
}

template <class Scalar>
void compare_row(const Answer<Scalar>& answer, std::size_t query, std::size_t k,
                 const std::vector<Neighbor<Scalar>>& found) {
  for (std::size_t j = 0; j < k; ++j) {
    const Neighbor<Scalar> expected = j < found.size() ? found[j] : Neighbor<Scalar>{};
    const Neighbor<Scalar> given{answer.squared_distances[query * k + j],
                                 answer.indices[query * k + j]};
    if (!same_bits(given, expected)) {
      throw Mismatch(io::concat("query ", query, ", neighbor ", j, ": the search gave ",
                                describe(given), ", but brute force gives ", describe(expected)));
    }
  }
  if (answer.counts[query] != std::ssize(found)) {
    throw Mismatch(io::concat("query ", query, ": the search counted ", answer.counts[query],
                              " neighbors, but brute force counts ", found.size()));
  }
}

// Each query scans every coordinate, so large clouds get fewer to keep the check to seconds.
std::size_t sample_size(std::size_t queries, std::size_t coordinates) {
  constexpr std::size_t fewest = 32;
  constexpr std::size_t most = 1000;
  constexpr std::size_t budget = 300'000'000;
  return std::min(queries,
                  std::clamp(budget / std::max<std::size_t>(coordinates, 1), fewest, most));
}

}  // namespace

template <class Scalar>
std::size_t verify(const Search<Scalar>& search, const Answer<Scalar>& answer) {
  const std::size_t queries = search.queries.size();
  const std::size_t samples = sample_size(queries, search.points.values.size());
  std::vector<Neighbor<Scalar>> found;
  for (std::size_t i = 0; i < samples; ++i) {
    // The first and last queries are always in: tiles go wrong at the ends.
    const std::size_t query = i == 0 ? 0 : i * (queries - 1) / (samples - 1);
    brute_force(search, query, found);
    compare_row(answer, query, search.settings.k, found);
  }
  return samples;
}

template std::size_t verify(const Search<float>&, const Answer<float>&);
template std::size_t verify(const Search<double>&, const Answer<double>&);

}  // namespace plesio::tool
