#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <plesio/options.hpp>

#include "support/distributions.hpp"

namespace plesio::perf {

/// Searches include building the tree; `build` is `PointIndex::rebuild` alone.
enum class Task { knn, ball_query, radius_search, build };

struct Case {
  static constexpr std::int64_t self = 0;

  bool is_self() const { return queries == self; }
  std::int64_t query_count() const { return is_self() ? points : queries; }

  Task task = Task::knn;
  Distribution distribution = Distribution::uniform;
  Distribution query_distribution = Distribution::uniform;
  std::int64_t clouds = 1;
  std::int64_t points = 0;      ///< In each cloud.
  std::int64_t queries = self;  ///< In each cloud.
  int dimensions = 3;
  std::int64_t k = 16;
  double radius = std::numeric_limits<double>::infinity();
  bool is_double = false;
  bool is_periodic = false;  ///< In the unit cube, through a PointIndex.
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
};

struct NamedCase {
  std::string name;
  Case what;
};

std::vector<NamedCase> gpu_cases();

/// The first is the one that is compared with nanoflann.
std::vector<NamedCase> cpu_cases();

/// Such as "brute-warp".
std::string short_name(Method method, Launch launch);

}  // namespace plesio::perf
