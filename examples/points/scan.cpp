#include "scan.hpp"

#include <cmath>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace {

/// The Stanford scans' layout: PLY as text, with the vertices first, and x, y and z first in each.
std::vector<double> read_scan(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(path + ": cannot be opened");
  std::string header;
  for (std::string word; file >> word && word != "end_header";) {
    if (word == "comment" || word == "obj_info") {
      std::getline(file, word);
    } else {
      header += (word == "double" ? "float" : word) + ' ';
    }
  }
  const std::string start = "ply format ascii 1.0 element vertex ";
  std::size_t digits = 0;
  const int count = header.starts_with(start) ? std::stoi(header.substr(start.size()), &digits) : 0;
  if (count < 32 || !header.substr(start.size() + digits)
                         .starts_with(" property float x property float y property float z ")) {
    throw std::runtime_error(path +
                             ": not a PLY file in ASCII that starts with the x, y and z of " +
                             "32 vertices or more");
  }

  std::vector<double> points;
  for (int i = 0; i < count; ++i) {
    std::string line;
    std::getline(file >> std::ws, line);
    double x = 0;
    double y = 0;
    double z = 0;
    if (!(std::istringstream(line) >> x >> y >> z))
      throw std::runtime_error(path + ": vertex " + std::to_string(i) + " lacks three numbers");
    points.insert(points.end(), {x, y, z});
  }
  return points;
}

std::vector<double> spiral(int count) {
  std::vector<double> points;
  for (int i = 0; i < count; ++i) {
    const double z = 1 - (2.0 * i + 1) / count;
    const double ring = std::sqrt(1 - z * z);
    points.insert(points.end(), {ring * std::cos(2.399963 * i), ring * std::sin(2.399963 * i), z});
  }
  return points;
}

}  // namespace

Scans read_scans(const std::vector<std::string>& paths) {
  if (paths.size() > 2)
    throw std::runtime_error("usage: example_interpolate [SCAN.ply [OTHER_SCAN.ply]]");
  if (paths.size() == 2) return {read_scan(paths[0]), read_scan(paths[1])};
  const std::vector<double> all = paths.empty() ? spiral(40'000) : read_scan(paths[0]);
  Scans halves;
  for (std::size_t i = 0; i < all.size(); ++i)
    (i / 3 % 2 == 0 ? halves.sources : halves.targets).push_back(all[i]);
  return halves;
}
