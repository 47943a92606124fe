#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "support/distributions.hpp"
#include "support/suite.hpp"
#include "tool/io/point_file.hpp"

namespace plesio::perf {

enum class Task { knn, ball_query, radius_search, count, callback, view, sample };

struct PointCase {
  static constexpr std::int64_t self = 0;

  bool is_self() const { return queries == self; }
  std::int64_t query_count() const { return is_self() ? points : queries; }

  Task task = Task::knn;
  Distribution distribution = Distribution::uniform;
  Distribution query_distribution = Distribution::uniform;
  const io::PointTable* file = nullptr;  ///< In place of `distribution`.
  std::int64_t clouds = 1;
  std::int64_t points = 0;      ///< In each cloud.
  std::int64_t queries = self;  ///< In each cloud.
  std::int64_t dimensions = 3;
  std::int64_t k = 16;
  double radius = std::numeric_limits<double>::infinity();
  Norm norm = Norm::l2;
  bool is_double = false;
  bool is_periodic = false;  ///< In the unit cube, through a PointIndex.
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
};

/// Times one call that builds and searches. Unless a method is forced, it also times a
/// PointIndex's build and its search apart.
Measurement measure(const PointCase& c, const Timer& timer);

/// Times a build, and then `count` or a sum over the matches of a self search.
Measurement measure_user_code(const PointCase& c, const Timer& timer);

/// Times `farthest_points` for k picks.
Measurement measure_sampling(const PointCase& c, const Timer& timer);

/// nanoflann on kNN in one cloud of 3D floats: its build, which has one thread, then its searches
/// on Kokkos's threads. It gets its best leaf size, and queries that are in spatial order already.
Measurement measure_nanoflann(const PointCase& c, const Timer& timer);

/// Such as "tree-warp".
std::string short_name(Method method, Launch launch);

void add_point_cases(const Suite& suite);
void add_file_cases(const Suite& suite, const io::PointTable& file);

}  // namespace plesio::perf
