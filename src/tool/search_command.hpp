#pragma once

#include <filesystem>
#include <optional>

#include "tool/io/column_choice.hpp"
#include "tool/precision.hpp"
#include "tool/search.hpp"

namespace plesio::tool {

/// `plesio knn` and `plesio ball`.
struct SearchCommand {
  std::filesystem::path points;
  std::optional<std::filesystem::path> queries;
  std::optional<std::filesystem::path> indices;
  std::optional<std::filesystem::path> squared_distances;
  io::ColumnChoice columns;
  io::ColumnChoice query_columns;  ///< Unless given, `columns` holds for the queries too.
  SearchSettings settings;
  Precision precision = Precision::of_files;
  bool verify = false;
};

void run(const SearchCommand& command);

}  // namespace plesio::tool
