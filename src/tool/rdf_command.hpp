#pragma once

#include <optional>

#include "tool/structure_command.hpp"

namespace plesio::tool {

/// `plesio rdf`.
struct RdfCommand : StructureCommand {
  std::optional<double> cutoff;
  std::optional<double> volume;
  std::size_t bins = 100;
};

void run(const RdfCommand& command);

}  // namespace plesio::tool
