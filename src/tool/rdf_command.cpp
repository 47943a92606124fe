#include "tool/rdf_command.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/cell.hpp"
#include "tool/device_clusters.hpp"
#include "tool/structure.hpp"

namespace plesio::tool {
namespace {

constexpr std::size_t table_columns = 3;

struct Scales {
  double cutoff;
  double volume;
};

/// Those of the options, or else those of the cell.
Scales scales_of(const RdfCommand& command, const LoadedStructure& structure) {
  if (command.cutoff && command.volume) return {*command.cutoff, *command.volume};
  if (std::ranges::count(structure.periodic, true) != 3) {
    throw io::FileError(command.file,
                        "g(r) needs a density, but this structure is not periodic along three "
                        "axes; give --volume and --cutoff");
  }
  const detail::CellGeometry cell = structure.blaming_file(
      [&] { return detail::check_cell("rdf", structure.cell(), detail::Element::float64, 3); });
  return {command.cutoff.value_or(std::ranges::min(cell.widths) / 2),
          command.volume.value_or(
              std::abs(cell.triangle[0][0] * cell.triangle[1][1] * cell.triangle[2][2]))};
}

double volume_of_ball(double radius, double dimensions) {
  return std::pow(std::numbers::pi * radius * radius, dimensions / 2) /
         std::tgamma(dimensions / 2 + 1);
}

}  // namespace

void run(const RdfCommand& command) {
  if (command.output)
    io::check_outputs({{*command.output, io::Output::Kind::rdf, table_columns}}, {command.file});
  const LoadedStructure structure = load_structure(command, "particles");
  const Scales scales = scales_of(command, structure);
  const double half_width = scales.cutoff / static_cast<double>(2 * command.bins);
  std::vector<double> edges;
  for (std::size_t e = 0; e < command.bins; ++e)
    edges.push_back(scales.cutoff * static_cast<double>(e) / static_cast<double>(command.bins));
  edges.push_back(scales.cutoff);
  report("search", io::counted(command.bins, "bin"), " up to ", std::setprecision(15),
         scales.cutoff);

  double particles = 0;
  const HistogramRun done = structure.search([&](const Device& device, const auto& cloud) {
    particles = static_cast<double>(cloud.finite_rows());
    return count_pairs(device, cloud, edges,
                       {.cell = structure.cell(), .backend = command.backend});
  });
  if (particles == 0)
    throw io::FileError(command.file, "g(r) needs particles with finite positions");

  const double density = particles / scales.volume;
  const auto dimensions = static_cast<double>(structure.points.columns);
  std::vector<double> table;
  for (std::size_t b = 0; b < command.bins; ++b) {
    const double shell =
        volume_of_ball(edges[b + 1], dimensions) - volume_of_ball(edges[b], dimensions);
    const auto pairs = static_cast<double>(done.counts[b]);
    table.insert(table.end(), {half_width * static_cast<double>(2 * b + 1),
                               pairs == 0 ? 0 : 2 * pairs / (particles * density * shell), pairs});
  }
  report("density", density);
  report("pairs", std::reduce(done.counts.begin(), done.counts.end()));
  report_time("read", structure.read_time);
  report_time("search", done.time);
  if (command.output) {
    write_and_report(
        {{*command.output, command.bins, table_columns, std::span<const double>(table)}});
    return;
  }
  report("r", "g(r)");
  for (std::size_t b = 0; b < command.bins; ++b)
    report(io::concat(table[table_columns * b]), table[table_columns * b + 1]);
}

}  // namespace plesio::tool
