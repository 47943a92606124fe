#include "points/harness/paths.hpp"

#include <algorithm>

#include "support/runtime.hpp"

namespace plesio::test {

namespace {

bool has_packets(const Path& path, Method method, const Problem& problem,
                 const Question& question) {
  const bool is_capped = question.kind != Kind::radius_search;
  const int64_t kept = std::min(question.k, problem.points.capacity());
  const bool is_native = path.backend == Backend::native;
  if (method == Method::brute_force) {
    return !is_native || (is_capped && problem.points.dimensions <= 3 &&
                          kept <= (question.norm == Norm::l2 ? 64 : 32));
  }
  const bool is_wide =
      problem.points.dimensions > 3 || question.norm != Norm::l2 || problem.has_box();
  if (!is_wide || (!is_capped && problem.cell.is_periodic())) return true;
  const bool wants_nearest = question.kind == Kind::knn || question.keep == Keep::nearest;
  return is_capped && (on_device() || path.via == Via::lockstep || wants_nearest);
}

}  // namespace

bool is_available(const Path& path, const Problem& problem, const Question& question) {
  const bool is_capped = question.kind != Kind::radius_search;
  const bool can_have_tree =
      problem.points.dimensions <= 16 && !(path.index && path.index->method == Method::brute_force);
  if ((problem.cell.is_periodic() || problem.has_box()) && !(path.index && can_have_tree))
    return false;
  if (path.via == Via::callbacks && (is_capped || !can_have_tree)) return false;
  if (path.via == Via::view) {
    const bool is_nearest = question.kind == Kind::knn && question.k == 1;
    const int dimensions = problem.points.dimensions;
    if ((dimensions > 3 && dimensions != wide_view_dimensions) || question.norm != Norm::l2 ||
        question.exclude_self || question.strict || (is_capped && !is_nearest))
      return false;
  }
  if (path.method == Method::gemm) {
    const bool wants_nearest =
        question.kind == Kind::knn || (is_capped && question.keep == Keep::nearest);
    return wants_nearest && question.norm == Norm::l2 && !problem.cell.is_periodic() &&
           !problem.has_box() &&
           (path.launch == Launch::automatic || path.launch == Launch::warp_per_query);
  }
  const bool walks = can_have_tree && path.method != Method::brute_force;
  const bool scans = !problem.has_box() && path.method != Method::tree;
  if (path.launch == Launch::split_points) return scans && is_capped;
  if (path.launch != Launch::thread_per_query) return walks || scans;
  return (walks && has_packets(path, Method::tree, problem, question)) ||
         (scans && has_packets(path, Method::brute_force, problem, question));
}

std::vector<Path> direct_paths() {
  std::vector<Path> paths;
  for (const Backend backend : backends()) {
    paths.push_back({backend, Method::brute_force, Launch::thread_per_query});
    paths.push_back({backend, Method::brute_force, Launch::warp_per_query});
    paths.push_back({backend, Method::brute_force, Launch::split_points});
    paths.push_back({backend, Method::tree, Launch::thread_per_query});
    paths.push_back({backend, Method::tree, Launch::warp_per_query});
    paths.push_back({backend, Method::gemm, Launch::warp_per_query});
    paths.push_back({backend});
  }
  return paths;
}

std::vector<Path> automatic_index_paths() {
  std::vector<Path> paths;
  for (const Backend backend : backends()) {
    paths.push_back({.backend = backend, .index = PointIndexOptions{backend}});
  }
  return paths;
}

std::vector<Path> all_paths() {
  std::vector<Path> paths = direct_paths();
  for (Path path : direct_paths()) {
    path.index = {.backend = path.backend};
    paths.push_back(path);
  }
  for (const Backend backend : backends()) {
    paths.push_back({.backend = backend, .index = PointIndexOptions{backend, Method::brute_force}});
    paths.push_back(
        {.backend = backend, .index = PointIndexOptions{backend}, .has_workspace = false});
    for (const Launch launch : {Launch::thread_per_query, Launch::warp_per_query}) {
      paths.push_back(
          {backend, Method::tree, launch, PointIndexOptions{backend}, true, Via::callbacks});
    }
    for (const Backend builder : backends()) {
      if (builder == backend) continue;
      paths.push_back({backend, Method::tree, Launch::automatic, PointIndexOptions{builder}});
    }
  }
  paths.push_back({.backend = Backend::portable, .index = PointIndexOptions{}, .via = Via::view});
  for (Path path : on_device() ? std::vector<Path>() : direct_paths()) {
    if (path.method != Method::brute_force && path.method != Method::tree) continue;
    path.index = PointIndexOptions{};
    path.via = Via::lockstep;
    paths.push_back(path);
  }
  return paths;
}

std::ostream& operator<<(std::ostream& out, const Path& path) {
  out << to_string(path.backend) << '/' << to_string(path.method) << '/' << to_string(path.launch);
  if (!path.has_workspace) out << " without workspace";
  if (path.via == Via::callbacks) out << " by callbacks";
  if (path.via == Via::view) out << " by view";
  if (path.via == Via::lockstep) out << " in lockstep";
  if (!path.index) return out;
  return out << " on index " << to_string(path.index->backend) << '/'
             << to_string(path.index->method);
}

}  // namespace plesio::test
