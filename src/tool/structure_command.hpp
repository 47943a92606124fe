#pragma once

#include <filesystem>
#include <optional>

#include <plesio/options.hpp>
#include "tool/io/column_choice.hpp"
#include "tool/precision.hpp"

namespace plesio::tool {

/// What the commands that take positions in a cell share.
struct StructureCommand {
  std::filesystem::path file;
  io::ColumnChoice columns;
  std::optional<std::filesystem::path> output;
  Backend backend = Backend::automatic;
  Precision precision = Precision::of_files;
};

}  // namespace plesio::tool
