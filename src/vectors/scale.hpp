// Whether vectors as a whole are too large, too small or too finely spaced for the precision in
// which they are searched. Medians of a sample decide, so that a lone outlier does not.
#pragma once

#include <cmath>

#include <plesio/detail/vector_scale.hpp>
#include "vectors/lanes.hpp"

namespace plesio::detail::vectors {

/// Half rounds a vector by at most 2⁻¹¹ of its length, unless its components are below half's
/// normal range. Beyond this share, they have lost their detail.
inline constexpr double most_half_rounding = 0x1p-9;

/// A few rows of a table whose new rows follow its old ones. With old rows among them, vectors that
/// come one at a time are judged too.
struct GaugedRows {
  static constexpr int most_old = 16;
  static constexpr int most_new = 32;

  GaugedRows(int64_t old_rows, int64_t new_rows)
      : old_rows(old_rows),
        old_count(static_cast<int>(smaller<int64_t>(old_rows, most_old))),
        count(old_count + static_cast<int>(smaller<int64_t>(new_rows, most_new))),
        step(larger<int64_t>(new_rows / most_new, 1)) {}

  /// Each new row lies at another place in its stretch, to miss the data's own periods.
  PLESIO_INLINE int64_t row(int i) const {
    if (i < old_count) return i * old_rows / old_count;
    return old_rows + (i - old_count) * step + (i - old_count) % step;
  }

  /// The i that has this new row, counted from the first new one, or -1.
  PLESIO_INLINE int place_of(int64_t new_row) const {
    const auto i = static_cast<int>(old_count + smaller<int64_t>(new_row / step, most_new));
    return i < count && row(i) == old_rows + new_row ? i : -1;
  }

  /// Far down the table, since sorted rows are alike.
  PLESIO_INLINE int partner(int i) const { return (i + count / 2) % count; }

  int64_t old_rows;
  int old_count;
  int count;
  int64_t step;
};

/// An entry for each gauged row. In double, no square of a float is out of range.
struct Gauges {
  static constexpr int most = GaugedRows::most_old + GaugedRows::most_new;

  double lengths[most];
  double distances[most];  // To its partner.
  double roundings[most];  // How far half storage moved it. Only new rows have one.
};

template <class Lanes, class Component>
PLESIO_INLINE double length_in_double(const Lanes& lanes, int64_t dimensions,
                                      const Component& component) {
  return std::sqrt(lanes.sum(dimensions, [&](int64_t c) { return square<double>(component(c)); }));
}

template <class Value>
struct GaugeRows {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t item) const {
    const auto i = static_cast<int>(item);
    const int64_t row = gauged.row(i);
    const int64_t partner = gauged.row(gauged.partner(i));
    const double length =
        length_in_double(lanes, table.columns, [&](int64_t c) { return value(row, c); });
    const double distance = length_in_double(
        lanes, table.columns, [&](int64_t c) { return value(row, c) - value(partner, c); });
    if (!lanes.leads()) return;
    gauges->lengths[i] = length;
    gauges->distances[i] = distance;
  }

  PLESIO_INLINE double value(int64_t row, int64_t c) const {
    return widen(table.at<const Value>(row, c));
  }

  Matrix table;
  GaugedRows gauged;
  Gauges* gauges;
};

/// Of float rows in host memory, all of them new.
Gauges gauge_on_host(const Matrix& table);

VectorScale scale_of(const GaugedRows& gauged, const Gauges& gauges);

// These throw Error, naming the scale.

/// If squared distances or inner products would overflow float.
void refuse_huge(const char* call, const GaugedRows& gauged, const Gauges& gauges);
/// If they would underflow it.
void refuse_tiny(const char* call, const GaugedRows& gauged, const Gauges& gauges);
/// If half storage has blurred the new rows.
void refuse_blurred(const char* call, const GaugedRows& gauged, const Gauges& gauges);

}  // namespace plesio::detail::vectors
