#include "points/harness/clouds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace plesio::test {
namespace {

struct Range {
  double epsilon;
  double smallest_normal;
  double largest;
};

template <class Scalar>
constexpr Range range_of = {std::numeric_limits<Scalar>::epsilon(),
                            std::numeric_limits<Scalar>::min(), std::numeric_limits<Scalar>::max()};

}  // namespace

std::string name_of(Shape shape) {
  switch (shape) {
    case Shape::uniform: return "uniform";
    case Shape::lattice: return "lattice";
    case Shape::identical: return "identical";
    case Shape::line: return "line";
    case Shape::plane: return "plane";
    case Shape::tight_clusters: return "tight_clusters";
    case Shape::outlier: return "outlier";
    case Shape::extreme_outlier: return "extreme_outlier";
    case Shape::distant_clusters: return "distant_clusters";
    case Shape::geometric: return "geometric";
    case Shape::denormal: return "denormal";
    case Shape::overflowing: return "overflowing";
    case Shape::far_from_origin: return "far_from_origin";
    case Shape::non_finite: return "non_finite";
  }
  return "unknown";
}

void Generator::place(double* point, int64_t row, int64_t count) {
  const Range range = precision_ == Precision::float32 ? range_of<float> : range_of<double>;
  const std::span coordinates(point, dimensions_);
  const auto fill = [&](double low, double width) {
    for (double& x : coordinates) x = low + width * random_.uniform();
  };
  // A cloud is refused if most of it is out of range, and lengths may keep only its first rows.
  const bool is_extreme = row >= 8 && row % 3 == 0;
  fill(0, 1);
  switch (shape_) {
    case Shape::uniform:
    case Shape::outlier:
    case Shape::extreme_outlier: break;
    case Shape::lattice: {
      const double side = std::max(2.0, std::floor(std::pow(count, 1.0 / dimensions_)));
      for (double& x : coordinates) x = std::floor(x * side);
      break;
    }
    case Shape::identical: fill(0.3, 0); break;
    case Shape::line: fill(point[0], 0); break;
    case Shape::plane: coordinates.back() = -2.5; break;
    case Shape::tight_clusters:
      fill(random_.pick({-1.0, 0.3, 0.31, 1.7}), 100 * range.epsilon);
      break;
    case Shape::distant_clusters: {
      const int64_t axis = random_.below(dimensions_);
      point[axis] += random_.pick({-1e12, 0.0, 1e12});
      break;
    }
    case Shape::geometric: fill(0, std::exp2(10 - 60 * random_.uniform())); break;
    case Shape::denormal:
      if (is_extreme) fill(0, 30 * std::sqrt(range.smallest_normal) * std::sqrt(range.epsilon));
      break;
    case Shape::overflowing:
      if (!is_extreme) break;
      fill(0, 3 * std::sqrt(range.largest / dimensions_));
      if (random_.one_in(16)) point[0] = random_.pick({-range.largest, range.largest});
      break;
    case Shape::far_from_origin: fill(-1 / range.epsilon, 500); break;
    case Shape::non_finite:
      if (random_.one_in(5)) {
        const int64_t axis = random_.below(dimensions_);
        point[axis] = random_.pick({not_a_number, -not_a_number, infinity, -infinity});
      }
      break;
  }
}

Rows Generator::cloud(int64_t count) {
  Rows rows{.dimensions = dimensions_, .values = std::vector<double>(count * dimensions_)};
  for (int64_t i = 0; i < count; ++i) place(&rows.at(i, 0), i, count);
  if (count > 0 && (shape_ == Shape::outlier || shape_ == Shape::extreme_outlier)) {
    std::fill_n(&rows.at(random_.below(count), 0), dimensions_,
                shape_ == Shape::outlier ? 1e9 : 1e30);
  }
  return rows;
}

Rows Generator::batch(const std::vector<int64_t>& sizes, Packing packing, bool wide_bounds) {
  constexpr int64_t spare_rows = 3;
  const int64_t largest = sizes.empty() ? 0 : std::ranges::max(sizes);
  Rows rows{.dimensions = dimensions_,
            .packing = packing,
            .clouds = std::ssize(sizes),
            .wide_bounds = wide_bounds};
  const auto append = [&](int64_t count) {
    const Rows more = cloud(count);
    rows.values.insert(rows.values.end(), more.values.begin(), more.values.end());
  };
  for (const int64_t size : sizes) append(packing == Packing::offsets ? size : largest);
  if (packing == Packing::lengths) rows.bounds = sizes;
  if (packing == Packing::offsets) {
    rows.bounds = {0};
    std::partial_sum(sizes.begin(), sizes.end(), std::back_inserter(rows.bounds));
    append(spare_rows);
  }
  return rows;
}

Problem Generator::problem(Rows points, std::optional<Rows> queries) const {
  return {.name = name_of(shape_) + " seed=" + std::to_string(seed_),
          .precision = precision_,
          .points = std::move(points),
          .queries = std::move(queries)};
}

Problem Generator::problem(int64_t points, int64_t queries) {
  Rows rows = cloud(points);
  return problem(std::move(rows), cloud(queries));
}

}  // namespace plesio::test
