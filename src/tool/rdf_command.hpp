#pragma once

#include <filesystem>
#include <optional>

#include "tool/search_command.hpp"

namespace plesio::tool {

/// `plesio rdf`.
struct RdfCommand {
  std::filesystem::path file;
  io::ColumnChoice columns;
  std::optional<std::filesystem::path> output;
  std::optional<double> cutoff;
  std::optional<double> volume;
  std::size_t bins = 100;
  Backend backend = Backend::automatic;
  Precision precision = Precision::of_files;
};

void run(const RdfCommand& command);

}  // namespace plesio::tool
