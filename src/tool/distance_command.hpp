#pragma once

#include <filesystem>
#include <optional>

#include <plesio/options.hpp>
#include "tool/io/column_choice.hpp"
#include "tool/precision.hpp"

namespace plesio::tool {

/// `plesio distance`.
struct DistanceCommand {
  std::filesystem::path mesh;
  std::filesystem::path points;
  io::ColumnChoice columns;
  std::optional<std::filesystem::path> output;
  bool is_signed = false;
  Backend backend = Backend::automatic;
  Precision precision = Precision::of_files;
};

void run(const DistanceCommand& command);

}  // namespace plesio::tool
