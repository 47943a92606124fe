#pragma once

#include <optional>

#include "tool/structure_command.hpp"

namespace plesio::tool {

/// `plesio pairs`.
struct PairsCommand : StructureCommand {
  std::optional<double> cutoff;
  bool half = false;
};

void run(const PairsCommand& command);

}  // namespace plesio::tool
