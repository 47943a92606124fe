#pragma once

#include "tool/device_clusters.hpp"
#include "tool/structure_command.hpp"

namespace plesio::tool {

/// `plesio cluster`.
struct ClusterCommand : StructureCommand {
  Grouping grouping;
};

void run(const ClusterCommand& command);

}  // namespace plesio::tool
