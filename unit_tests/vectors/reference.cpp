#include "reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace plesio::test {
namespace {

using Ranked = std::pair<float, std::int64_t>;

float dot(const float* a, const float* b, std::size_t size) {
  return ordered_sum(size, [&](std::size_t c) { return a[c] * b[c]; });
}

/// The squared distance or the score; not finite for a pair that does not count.
float compare(Metric metric, const float* query, const std::vector<float>& row) {
  const std::size_t size = row.size();
  if (metric == Metric::squared_l2) {
    return ordered_sum(size,
                       [&](std::size_t c) { return (query[c] - row[c]) * (query[c] - row[c]); });
  }
  const float product = dot(query, row.data(), size);
  if (metric == Metric::inner_product) return product;
  const auto is_zero = [&](const float* v) {
    return std::all_of(v, v + size, [](float x) { return x == 0; });
  };
  if (!std::all_of(query, query + size, [](float x) { return std::isfinite(x); }))
    return not_a_float;
  if (is_zero(query) || is_zero(row.data())) return 0;
  const auto [least, most] =
      std::minmax({dot(query, query, size), dot(row.data(), row.data(), size)});
  if (least >= 0x1p-60F && most <= 0x1p60F) {
    return std::clamp(product / std::sqrt(least * most), -1.0F, 1.0F);
  }
  const auto wide_dot = [&](const float* a, const float* b) {
    return std::inner_product(a, a + size, b, 0.0, std::plus(), std::multiplies<double>());
  };
  const double lengths = std::sqrt(wide_dot(query, query) * wide_dot(row.data(), row.data()));
  return static_cast<float>(std::clamp(wide_dot(query, row.data()) / lengths, -1.0, 1.0));
}

std::vector<Ranked> pairs_of(const Reference& index, const float* query,
                             const std::vector<bool>* allowed) {
  std::vector<Ranked> pairs;
  for (std::size_t i = 0; i < index.rows.size(); ++i) {
    const std::int64_t id = index.ids[i];
    if (allowed != nullptr && (id >= std::ssize(*allowed) || !(*allowed)[id])) continue;
    const float value = compare(index.options.metric, query, index.rows[i]);
    if (std::isfinite(value)) pairs.emplace_back(value, id);
  }
  return pairs;
}

}  // namespace

Vectors Vectors::of(int count, int dimensions, const std::function<double(int, int)>& value) {
  Vectors made{dimensions, {}};
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < dimensions; ++c) made.values.push_back(static_cast<float>(value(i, c)));
  }
  return made;
}

Vectors Vectors::times(double factor) const {
  return of(count(), dimensions, [&](int i, int c) { return (*this)[i][c] * factor; });
}

Vectors Vectors::uniform(Random& random, int count, int dimensions) {
  return of(count, dimensions, [&](int, int) { return 2 * random.uniform() - 1; });
}

testing::AssertionResult same(const Answer& found, const Answer& expected) {
  if (found.ids.size() != expected.ids.size() || found.values.size() != expected.values.size()) {
    return testing::AssertionFailure() << found.ids.size() << " ids and " << found.values.size()
                                       << " values, not " << expected.ids.size();
  }
  for (std::size_t i = 0; i < expected.ids.size(); ++i) {
    if (found.ids[i] != expected.ids[i] || std::bit_cast<std::uint32_t>(found.values[i]) !=
                                               std::bit_cast<std::uint32_t>(expected.values[i])) {
      return testing::AssertionFailure()
             << "entry " << i << " is id " << found.ids[i] << " at " << found.values[i]
             << ", not id " << expected.ids[i] << " at " << expected.values[i];
    }
  }
  if (found.sizes != expected.sizes) return testing::AssertionFailure() << "the row sizes differ";
  return testing::AssertionSuccess();
}

float round_to_half(float value) {
  const double spacing = std::ldexp(1.0, std::ilogb(std::max(std::fabs(value), 0x1p-14F)) - 10);
  const double rounded = std::nearbyint(value / spacing) * spacing;
  return std::fabs(rounded) > 65504 ? std::copysign(infinite, value) : static_cast<float>(rounded);
}

void Reference::add(const Vectors& added, const Ids& given) {
  const std::int64_t next = ids.empty() ? 0 : *std::max_element(ids.begin(), ids.end()) + 1;
  for (int i = 0; i < added.count(); ++i) {
    std::vector<float>& row = rows.emplace_back(added[i], added[i + 1]);
    if (options.storage == Storage::float16) {
      std::transform(row.begin(), row.end(), row.begin(), round_to_half);
    }
    ids.push_back(given.empty() ? next + i : given[i]);
  }
}

Answer Reference::search(const Vectors& queries, int k, const std::vector<bool>* allowed) const {
  const float sign = options.metric == Metric::squared_l2 ? 1 : -1;
  Answer answer;
  for (int q = 0; q < queries.count(); ++q) {
    std::vector<Ranked> pairs = pairs_of(*this, queries[q], allowed);
    const std::int64_t count = std::min<std::int64_t>(k, std::ssize(pairs));
    std::partial_sort(pairs.begin(), pairs.begin() + count, pairs.end(), [&](Ranked a, Ranked b) {
      return Ranked{sign * a.first, a.second} < Ranked{sign * b.first, b.second};
    });
    pairs.resize(k, {sign * infinite, -1});
    for (const auto& [value, id] : pairs) {
      answer.ids.push_back(id);
      answer.values.push_back(value);
    }
    answer.sizes.push_back(count);
  }
  return answer;
}

Answer Reference::range_search(const Vectors& queries, float bound,
                               const std::vector<bool>* allowed) const {
  Answer answer{.sizes = {0}};
  for (int q = 0; q < queries.count(); ++q) {
    for (const auto& [value, id] : pairs_of(*this, queries[q], allowed)) {
      if (options.metric == Metric::squared_l2 ? value > bound * bound : value < bound) continue;
      answer.ids.push_back(id);
      answer.values.push_back(value);
    }
    answer.sizes.push_back(std::ssize(answer.ids));
  }
  return answer;
}

}  // namespace plesio::test
