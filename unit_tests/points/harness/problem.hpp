// A point search as plain data. Numbers are kept as double and rounded to the problem's precision
// by whoever computes with them; widening a float result loses no bit.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <plesio/cell.hpp>
#include <plesio/options.hpp>
#include <plesio/periodic_box.hpp>

namespace plesio::test {

using std::int32_t;
using std::int64_t;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The one size above 3 for which the tests compile calls of a PointIndexView.
inline constexpr int wide_view_dimensions = 5;

enum class Precision { float32, float64 };

enum class Packing {
  single,   ///< One cloud, [point][coordinate].
  stacked,  ///< [cloud][point][coordinate].
  lengths,  ///< Stacked, through `plesio::batch`.
  offsets,  ///< Through `plesio::packed`.
};

/// The rows from `begin` up to `end`.
struct Span {
  int64_t begin = 0;
  int64_t end = 0;
};

/// Points or queries.
struct Rows {
  int64_t size() const { return std::ssize(values) / dimensions; }
  double& at(int64_t row, int coordinate) { return values[row * dimensions + coordinate]; }

  /// The rows that count in a cloud. Lengths are clamped, as on a device.
  Span cloud(int64_t which) const;

  /// The most rows that a cloud can have, for one who does not read lengths or offsets.
  int64_t capacity() const;

  int dimensions = 3;
  std::vector<double> values = {};
  Packing packing = Packing::single;
  int64_t clouds = 1;
  std::vector<int64_t> bounds = {};  ///< Lengths or offsets.
  bool wide_bounds = false;          ///< Whether those are passed as 64-bit integers.
  int64_t largest_cloud = 0;
};

/// Three shifts that span the same lattice as the vectors of a cell.
using Shifts = std::array<std::array<int32_t, 3>, 3>;

struct Problem {
  const Rows& query_rows() const { return queries ? *queries : points; }
  bool has_box() const { return !box.lengths.empty(); }

  /// `use(cell)` or `use(box)`.
  template <class Use>
  auto with_boundary(const Use& use) const {
    return has_box() ? use(box) : use(cell);
  }

  std::string name;
  Precision precision;
  Rows points;
  std::optional<Rows> queries = {};  ///< Without them, `plesio::self`.
  Cell cell = {};
  PeriodicBox box = {};  ///< In place of the cell, if it has lengths.
  /// Short vectors, along which the reference has fewer images to try.
  Shifts unskew = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

enum class Kind { knn, ball_query, radius_search };

struct Question {
  Kind kind = Kind::knn;
  int64_t k = 0;
  double radius = infinity;
  std::vector<double> radii = {};  ///< If not empty: one per query, in place of `radius`.
  Precision radii_precision = Precision::float64;
  bool exclude_self = false;
  Keep keep = Keep::first;  ///< For ball queries.
  bool strict = false;      ///< Not for kNN.
  bool with_distances = true;
  Norm norm = Norm::l2;
  Padding padding = Padding::none;  ///< For ball queries.
  bool is_squared = false;          ///< Radii are given as their squares.
};

/// What a search returned. Rows are `k` apart, or for a radius search begin at `offsets`.
struct Answer {
  bool operator==(const Answer&) const = default;

  std::vector<int32_t> indices = {};
  std::vector<double> squared_distances = {};
  std::vector<int32_t> counts = {};
  std::vector<int64_t> offsets = {};
  std::vector<Shift> shifts = {};  ///< Empty in an open cell.
};

/// Farthest point sampling of a problem's points.
struct Sampling {
  int64_t count = 0;
  std::vector<int64_t> counts = {};  ///< These two: none, or one per cloud.
  std::vector<int64_t> starts = {};
};

std::ostream& operator<<(std::ostream& out, Precision precision);
std::ostream& operator<<(std::ostream& out, const Problem& problem);
std::ostream& operator<<(std::ostream& out, const Question& question);

}  // namespace plesio::test
