// Checks rows of a search's answer against brute force, bit for bit.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

#include <plesio/half.hpp>
#include <plesio/vector_options.hpp>

#include <plesio/detail/numeric.hpp>
#include "support/space.hpp"

namespace plesio::perf {

/// What was searched and how, with packed rows on the device.
template <class Scalar>
struct SearchInput {
  const Scalar* points = nullptr;
  std::int64_t point_count = 0;  ///< In each cloud, as is the next.
  const Scalar* queries = nullptr;
  std::int64_t query_count = 0;
  std::int64_t clouds = 1;
  int dimensions = 3;
  std::int64_t k = 0;
  double radius = std::numeric_limits<double>::infinity();
  bool by_index = false;
  bool is_periodic = false;  ///< In the unit cube, where only nearest images are neighbors.
  Norm norm = Norm::l2;
  Metric metric = Metric::squared_l2;
  Storage storage = Storage::float32;
  /// Where `points` are a part of those searched: the index of the first, and how many there are.
  std::int64_t first_index = 0;
  std::int64_t index_end = point_count;
};

/// Rows of k entries with counts and values, or compressed rows in index order with offsets.
template <class Scalar, class Index>
struct SearchOutput {
  const Index* indices = nullptr;
  const Scalar* values = nullptr;
  const std::int32_t* counts = nullptr;
  const std::int64_t* offsets = nullptr;
};

/// Brute force for one query, as a sum over the points that needs no sorting. A row is right if its
/// entries are in the ball and in order, and it leaves out no point that comes before its end.
template <class Scalar, class Index>
struct RowFaults {
  /// A key is a squared distance or minus a score, so that smaller is always better.
  struct Entry {
    Scalar key;
    std::int64_t index;
  };

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& faults) const {
    const std::int64_t begin = output.offsets ? output.offsets[row] : row * input.k;
    const std::int64_t end = output.offsets ? output.offsets[row + 1] : begin + output.counts[row];
    if (begin + i < end && !is_sound(begin + i, i == 0)) ++faults;

    const Entry point{key(i), input.first_index + i};
    const bool is_full = !output.offsets && end - begin == input.k;
    const bool is_due = in_ball(point.key) && (!is_full || precedes(point, listed(end - 1)));
    if (is_due && !is_listed(point.index, begin, end)) ++faults;
  }

  KOKKOS_INLINE_FUNCTION Entry listed(std::int64_t at) const {
    const Scalar value = output.values ? output.values[at] : 0;
    return {input.metric == Metric::squared_l2 ? value : -value, output.indices[at]};
  }

  KOKKOS_INLINE_FUNCTION bool is_sound(std::int64_t at, bool is_first) const {
    const Entry entry = listed(at);
    if (entry.index < 0 || entry.index >= input.index_end) return false;
    if (!is_first && !precedes(listed(at - 1), entry)) return false;
    const std::int64_t i = entry.index - input.first_index;
    if (i < 0 || i >= input.point_count) return true;
    const Scalar actual = key(i);
    return in_ball(actual) && (!output.values || entry.key == actual);
  }

  KOKKOS_INLINE_FUNCTION bool is_listed(std::int64_t index, std::int64_t begin,
                                        std::int64_t end) const {
    while (begin < end && output.indices[begin] != index) ++begin;
    return begin < end;
  }

  KOKKOS_INLINE_FUNCTION bool in_ball(Scalar key) const {
    return detail::is_finite(key) && key <= detail::square(static_cast<Scalar>(input.radius));
  }

  KOKKOS_INLINE_FUNCTION bool precedes(const Entry& a, const Entry& b) const {
    return input.by_index || a.key == b.key ? a.index < b.index : a.key < b.key;
  }

  KOKKOS_INLINE_FUNCTION Scalar key(std::int64_t i) const {
    const std::int64_t cloud = row / input.query_count;
    const Scalar* point = input.points + (cloud * input.point_count + i) * input.dimensions;
    const Scalar* query = input.queries + row * input.dimensions;
    const auto x = [&](int c) {
      if (input.storage == Storage::float32) return point[c];
      return static_cast<Scalar>(static_cast<float>(Half(static_cast<float>(point[c]))));
    };
    if (input.norm == Norm::l1) return sum([&](int c) { return std::fabs(x(c) - query[c]); });
    if (input.norm == Norm::linf) {
      Scalar most = 0;
      for (int c = 0; c < input.dimensions; ++c)
        most = detail::larger(most, std::fabs(x(c) - query[c]));
      return most;
    }
    if (input.metric == Metric::squared_l2) {
      return sum([&](int c) {
        const Scalar apart = x(c) - query[c];
        return detail::square(input.is_periodic ? apart - std::rint(apart) : apart);
      });
    }
    const Scalar dot = sum([&](int c) { return detail::product(x(c), query[c]); });
    if (input.metric == Metric::inner_product) return -dot;
    const Scalar squares = sum([&](int c) { return detail::square(x(c)); }) *
                           sum([&](int c) { return detail::square(query[c]); });
    return -detail::clamp<Scalar>(dot / std::sqrt(squares), -1, 1);
  }

  /// Over the coordinates, in the contract's order.
  template <class Term>
  KOKKOS_INLINE_FUNCTION Scalar sum(const Term& term) const {
    if (input.dimensions == 3) return (term(0) + term(1)) + term(2);
    Scalar sums[32] = {};
    for (int c = 0; c < input.dimensions; ++c) sums[c % 32] += term(c);
    for (int step = 1; step < 32; step *= 2) {
      for (int c = 0; c < 32; c += 2 * step) sums[c] += sums[c + step];
    }
    return sums[0];
  }

  SearchInput<Scalar> input;
  SearchOutput<Scalar, Index> output;
  std::int64_t row;
};

inline constexpr std::int64_t checked_rows = 8;

/// The checked rows are spread from the first to the last.
inline std::int64_t checked_row(std::int64_t sample, std::int64_t rows) {
  return sample * (rows - 1) / (checked_rows - 1);
}

/// Throws unless each checked row is exactly right.
template <class Scalar, class Index>
void check_sample(const SearchInput<Scalar>& input, const SearchOutput<Scalar, Index>& output) {
  std::int64_t previous = -1;
  for (std::int64_t sample = 0; sample < checked_rows; ++sample) {
    const std::int64_t row = checked_row(sample, input.clouds * input.query_count);
    if (std::exchange(previous, row) == row) continue;
    std::int64_t faults = 0;
    Kokkos::parallel_reduce("perf::check_row", Range(0, input.point_count),
                            RowFaults<Scalar, Index>{input, output, row}, faults);
    if (faults > 0) {
      throw std::runtime_error("query " + std::to_string(row) + " differs from brute force");
    }
  }
}

}  // namespace plesio::perf
