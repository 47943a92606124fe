// The contract, as a brute force that shares no code with the library.
#pragma once

#include <array>
#include <vector>

#include "points/harness/problem.hpp"

namespace plesio::test {

struct Neighbor {
  auto operator<=>(const Neighbor&) const = default;

  double squared_distance = infinity;
  int32_t index = -1;
  std::array<int32_t, 3> shift = {};
};

/// The right answer for one query, without padding.
struct Expected {
  int64_t query;
  std::vector<Neighbor> neighbors;
};

/// Answers every query, or if there are more than `most_queries`, that many spread evenly from the
/// first to the last.
std::vector<Expected> brute_force(const Problem& problem, const Question& question,
                                  int64_t most_queries = std::numeric_limits<int64_t>::max());

/// The indices and counts of farthest point sampling.
Answer brute_force(const Problem& problem, const Sampling& sampling);

/// A radius that holds about `count` points for a typical query, and passes through one of them.
double radius_holding(const Problem& problem, int64_t count, Norm norm = Norm::l2);

}  // namespace plesio::test
