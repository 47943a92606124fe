#pragma once

#include <string>
#include <vector>

/// Each as x, y, z, x, y, z, ...
struct Scans {
  std::vector<double> sources;
  std::vector<double> targets;
};

/// From two files; from every other point of one; or, without a file, from a spiral on a sphere.
Scans read_scans(const std::vector<std::string>& paths);
