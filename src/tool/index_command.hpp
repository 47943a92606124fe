#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include <plesio/vector_options.hpp>

#include "tool/io/column_choice.hpp"
#include "tool/precision.hpp"

namespace plesio::tool {

/// `plesio index build`.
struct IndexBuildCommand {
  std::filesystem::path vectors;
  std::filesystem::path index;
  io::ColumnChoice columns;
  std::size_t lists = 0;
  std::size_t subquantizers = 0;  ///< Without any, it keeps whole vectors.
  std::size_t bits = 8;
  Metric metric = Metric::squared_l2;
  bool keeps_halves = false;
  Precision precision = Precision::of_files;  ///< `float32` accepts any loss from rounding.
};

/// `plesio index search`.
struct IndexSearchCommand {
  std::filesystem::path index;
  std::filesystem::path queries;
  io::ColumnChoice columns;
  std::size_t k = 0;
  std::size_t probes = 0;        ///< A flat index needs none.
  std::optional<double> recall;  ///< Chooses them instead.
  std::optional<std::filesystem::path> indices;
  std::optional<std::filesystem::path> squared_distances;
  std::optional<std::filesystem::path> scores;
  Precision precision = Precision::of_files;  ///< As for building.
};

void run(const IndexBuildCommand& command);
void run(const IndexSearchCommand& command);

}  // namespace plesio::tool
