// A search and its answer as plain host data, shared by the parts with and without Kokkos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <plesio/options.hpp>

namespace plesio::tool {

struct SearchSettings {
  std::size_t k = 0;             ///< Neighbors per query, at most.
  std::optional<double> radius;  ///< Set for a ball query.
  bool exclude_self = false;
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
};

/// Row-major coordinates that someone else owns.
template <class Scalar>
struct Cloud {
  std::span<const Scalar> values;
  std::size_t dimensions = 1;

  std::size_t size() const { return values.size() / dimensions; }
  std::span<const Scalar> operator[](std::size_t i) const {
    return values.subspan(i * dimensions, dimensions);
  }
  std::size_t finite_rows() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < size(); ++i)
      count += std::ranges::all_of((*this)[i], [](Scalar x) { return std::isfinite(x); }) ? 1 : 0;
    return count;
  }
};

template <class Scalar>
struct Search {
  SearchSettings settings;
  Cloud<Scalar> points;
  Cloud<Scalar> queries;
  bool is_self_search = false;  ///< Then `queries` equals `points`.
};

/// Row-major, with k entries per query.
template <class Scalar>
struct Answer {
  std::vector<std::int32_t> indices;
  std::vector<Scalar> squared_distances;
  std::vector<std::int32_t> counts;
};

}  // namespace plesio::tool
