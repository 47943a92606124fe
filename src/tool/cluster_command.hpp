#pragma once

#include <filesystem>
#include <optional>

#include "tool/device_clusters.hpp"
#include "tool/search_command.hpp"

namespace plesio::tool {

/// `plesio cluster`.
struct ClusterCommand {
  std::filesystem::path file;
  io::ColumnChoice columns;
  std::optional<std::filesystem::path> output;
  Grouping grouping;
  Backend backend = Backend::automatic;
  Precision precision = Precision::of_files;
};

void run(const ClusterCommand& command);

}  // namespace plesio::tool
