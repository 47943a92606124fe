// The ways in which Plesio can answer one question.
#pragma once

#include <ostream>
#include <vector>

#include "points/harness/problem.hpp"

namespace plesio::test {

/// Through which calls a question goes. All but the first need an index.
enum class Via {
  search,
  callbacks,  ///< `count` and `for_each_match`, for a radius search.
  view,       ///< `count` and a PointIndexView, also for the nearest point.
  lockstep,   ///< The kernels of a GPU, on a host. See lockstep.hpp.
};

struct Path {
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
  /// Searches a PointIndex built with these, and not the points themselves.
  std::optional<PointIndexOptions> index = {};
  /// Without a workspace, a call may wait for the device and skip steps that it does not need.
  bool has_workspace = true;
  Via via = Via::search;
};

/// Whether the documentation promises this path. Forcing any other is an error.
bool is_available(const Path& path, const Problem& problem, const Question& question);

/// For each back end, the automatic choice and each method and launch, in one call.
std::vector<Path> direct_paths();

/// For each back end, the automatic choices through an index.
std::vector<Path> automatic_index_paths();

/// The direct paths, and the same through an index; indices that have no tree or that another back
/// end built; calls without a workspace; and each Via.
std::vector<Path> all_paths();

/// A search's options, with the choices of `path`.
template <class Options>
Options on(const Path& path, Options options, Workspace* workspace = nullptr) {
  options.backend = path.backend;
  options.method = path.method;
  options.launch = path.launch;
  options.workspace = path.has_workspace ? workspace : nullptr;
  return options;
}

/// The same for a ball query that keeps the first neighbors, which Method::gemm cannot answer.
inline BallQueryOptions first_on(Path path, Workspace* workspace) {
  if (path.method == Method::gemm) path.method = Method::automatic;
  return on(path, BallQueryOptions{}, workspace);
}

std::ostream& operator<<(std::ostream& out, const Path& path);

}  // namespace plesio::test
