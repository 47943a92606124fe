#pragma once

#include <filesystem>
#include <optional>

#include "tool/search_command.hpp"

namespace plesio::tool {

/// `plesio pairs`.
struct PairsCommand {
  std::filesystem::path file;
  io::ColumnChoice columns;
  std::optional<std::filesystem::path> output;
  std::optional<double> cutoff;
  bool half = false;
  Backend backend = Backend::automatic;
  Precision precision = Precision::of_files;
};

void run(const PairsCommand& command);

}  // namespace plesio::tool
