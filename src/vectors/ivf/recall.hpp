// How many probes a recall takes.
#pragma once

#include <functional>
#include <optional>

#include <plesio/vector_options.hpp>
#include "runtime/device.hpp"

namespace plesio::detail::ivf {

/// Each of these searches writes the ids of the k best.
struct RecallTrial {
  std::int64_t queries;
  std::int64_t k;
  std::int64_t size;  // Of the index.
  std::int32_t lists;
  std::function<void(std::int64_t k, const VectorViews&)> search_exactly;
  std::function<void(std::int64_t k, std::int64_t probes, const VectorViews&)> search;
};

/// Doubles the probes until they reach `recall`, and then bisects: the result reaches it, and one
/// less does not. Throws Error if there is nothing to measure.
std::optional<std::int64_t> least_probes(const Device& device, const RecallTrial& trial,
                                         double recall);

}  // namespace plesio::detail::ivf
