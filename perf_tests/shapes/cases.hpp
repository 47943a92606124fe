#pragma once

#include <optional>
#include <string>

#include "support/suite.hpp"

namespace plesio::perf {

/// Without a PLY file, the mesh is a bumpy torus.
void add_shape_cases(const Suite& suite, const std::optional<std::string>& mesh_file);

}  // namespace plesio::perf
