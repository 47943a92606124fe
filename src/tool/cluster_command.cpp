#include "tool/cluster_command.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tool/io/colored_ply.hpp"
#include "tool/structure.hpp"

namespace plesio::tool {
namespace {

/// Each hue is a golden angle from the last, so that groups with nearby labels differ.
io::Color color_of(std::int32_t label) {
  if (label < 0) return {128, 128, 128};
  io::Color color{};
  for (std::size_t c = 0; c < color.size(); ++c) {
    const double turns = label * std::numbers::phi + static_cast<double>(c) / 3;
    color.at(c) = static_cast<std::uint8_t>(140 + 115 * std::cos(2 * std::numbers::pi * turns));
  }
  return color;
}

void report_method(const Grouping& grouping) {
  const auto exact = std::setprecision(15);
  if (grouping.link) {
    report("method", "friends of friends within ", exact, *grouping.link);
  } else if (grouping.radius) {
    report("method", "DBSCAN, with ", io::counted(grouping.min_points.value_or(1), "point"),
           " within ", exact, *grouping.radius);
  } else {
    const std::int64_t size = grouping.min_cluster_size.value_or(0);
    report("method", "HDBSCAN, for groups of ", size, " or more, with densities from ",
           io::counted(grouping.min_points.value_or(size), "point"));
  }
}

void report_groups(const GroupsRun& done) {
  if (done.sizes.empty()) {
    report("groups", 0);
  } else {
    const auto [fewest, most] = std::ranges::minmax(done.sizes);
    report("groups", done.sizes.size(), ", from ", fewest, " to ", io::counted(most, "point"));
  }
  report("noise", io::counted(std::ranges::count(done.labels, -1), "point"));
}

/// The coordinates stay as the file has them.
void write_colored(const std::filesystem::path& output, const io::PointTable& points,
                   const std::vector<std::int32_t>& labels) {
  std::vector<io::Color> colors(labels.size());
  std::ranges::transform(labels, colors.begin(), color_of);
  std::visit(
      [&]<class Scalar>(const std::vector<Scalar>& values) {
        io::write_colored_ply<Scalar, std::int32_t>(
            output, {values, points.columns, colors, "label", labels});
      },
      points.values);
  report("wrote", output.string());
}

}  // namespace

void run(const ClusterCommand& command) {
  if (command.output)
    io::check_table_or_ply({*command.output, io::Output::Kind::labels, 1}, {command.file});
  const LoadedStructure structure = load_structure(command, "points");
  report_method(command.grouping);
  const GroupsRun done = structure.search([&](const Device& device, const auto& cloud) {
    return find_groups(device, cloud, command.grouping,
                       {.cell = structure.cell(), .backend = command.backend});
  });
  report_groups(done);
  report_time("read", structure.read_time);
  report_time("search", done.time);
  if (!command.output) return;
  if (io::names_ply(*command.output))
    return write_colored(*command.output, structure.points, done.labels);
  write_and_report({{*command.output, done.labels.size(), 1, std::span(done.labels)}});
}

}  // namespace plesio::tool
