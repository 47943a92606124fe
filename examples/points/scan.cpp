#include "scan.hpp"

#include <cmath>
#include <stdexcept>

#include "tool/io/point_file.hpp"

namespace {

std::vector<double> read_scan(const std::string& path) {
  const plesio::io::PointTable table = plesio::io::read_points(path);
  if (table.columns != 3 || table.rows < 32)
    throw std::runtime_error(path + ": a scan needs 32 points or more, in 3D");
  return table.values_as<double>();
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
  if (paths.size() > 2) throw std::runtime_error("usage: example_interpolate [SCAN [OTHER_SCAN]]");
  if (paths.size() == 2) return {read_scan(paths[0]), read_scan(paths[1])};
  const std::vector<double> all = paths.empty() ? spiral(40'000) : read_scan(paths[0]);
  Scans halves;
  for (std::size_t i = 0; i < all.size(); ++i)
    (i / 3 % 2 == 0 ? halves.sources : halves.targets).push_back(all[i]);
  return halves;
}
