// Vectors for tests, and the answers that the contract defines for them.
#pragma once

#include <gtest/gtest.h>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include <plesio/vector_options.hpp>
#include "support/random.hpp"

namespace plesio::test {

inline constexpr float infinite = std::numeric_limits<float>::infinity();
inline constexpr float not_a_float = std::numeric_limits<float>::quiet_NaN();
inline constexpr Metric all_metrics[] = {Metric::squared_l2, Metric::inner_product, Metric::cosine};

using Ids = std::vector<std::int64_t>;

struct Vectors {
  /// `value(i, c)` is component c of vector i.
  static Vectors of(int count, int dimensions, const std::function<double(int, int)>& value);
  /// Each component from -1 to 1.
  static Vectors uniform(Random& random, int count, int dimensions);

  Vectors times(double factor) const;

  int count() const { return static_cast<int>(values.size() / dimensions); }
  float* operator[](std::int64_t i) { return values.data() + i * dimensions; }
  const float* operator[](std::int64_t i) const { return values.data() + i * dimensions; }

  int dimensions;
  std::vector<float> values;
};

/// Rows of k entries with their counts, or compressed rows with their offsets.
struct Answer {
  Ids ids;
  std::vector<float> values;
  Ids sizes;
};

/// Term c goes to partial sum c mod 32, and those are added in pairs.
template <class Term>
float ordered_sum(std::size_t count, const Term& term) {
  float sums[32] = {};
  for (std::size_t c = 0; c < count; ++c) sums[c % 32] += term(c);
  for (int size = 16; size >= 1; size /= 2) {
    for (int i = 0; i < size; ++i) sums[i] = sums[2 * i] + sums[2 * i + 1];
  }
  return sums[0];
}

/// Compares bits.
testing::AssertionResult same(const Answer& found, const Answer& expected);

/// An index that measures every pair in the plainest way.
struct Reference {
  /// Without ids, they count on from the largest.
  void add(const Vectors& added, const Ids& given = {});

  /// A null `allowed` allows all ids.
  Answer search(const Vectors& queries, int k, const std::vector<bool>* allowed = nullptr) const;
  Answer range_search(const Vectors& queries, float bound,
                      const std::vector<bool>* allowed = nullptr) const;

  FlatIndexOptions options;
  std::vector<std::vector<float>> rows = {};
  Ids ids = {};
};

/// The nearest half, by arithmetic on doubles.
float round_to_half(float value);

}  // namespace plesio::test
