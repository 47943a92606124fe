#pragma once

#include <optional>
#include <stdexcept>
#include <variant>

#include "tool/cluster_command.hpp"
#include "tool/distance_command.hpp"
#include "tool/index_command.hpp"
#include "tool/info_command.hpp"
#include "tool/pairs_command.hpp"
#include "tool/rdf_command.hpp"
#include "tool/search_command.hpp"

namespace plesio::tool {

/// Each alternative has a `run` overload.
using Command = std::variant<InfoCommand, SearchCommand, PairsCommand, DistanceCommand,
                             ClusterCommand, RdfCommand, IndexBuildCommand, IndexSearchCommand>;

struct Invocation {
  Command command;
  int threads;  ///< Zero for the default.
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Answers --help and --version itself, and then returns nothing. Throws `UsageError`.
std::optional<Invocation> parse_command_line(int argc, const char* const* argv);

}  // namespace plesio::tool
