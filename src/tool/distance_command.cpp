#include "tool/distance_command.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <plesio/error.hpp>

#include "tool/device_distances.hpp"
#include "tool/io/colored_ply.hpp"
#include "tool/io/error.hpp"
#include "tool/io/mesh_file.hpp"
#include "tool/report.hpp"

namespace plesio::tool {

namespace {

using Ramp = std::array<io::Color, 3>;

constexpr Ramp blue_to_yellow{{{40, 40, 140}, {30, 170, 140}, {255, 230, 40}}};
constexpr Ramp blue_to_red{{{30, 80, 200}, {240, 240, 240}, {200, 30, 30}}};
constexpr io::Color no_value{128, 128, 128};

/// `place` runs from 0 to 2.
io::Color color_at(const Ramp& ramp, double place) {
  const std::size_t first = place < 1 ? 0 : 1;
  const double share = std::clamp(place - static_cast<double>(first), 0.0, 1.0);
  io::Color color{};
  for (std::size_t c = 0; c < color.size(); ++c)
    color.at(c) = static_cast<std::uint8_t>(
        std::lround(std::lerp(ramp.at(first).at(c), ramp.at(first + 1).at(c), share)));
  return color;
}

/// Reports the finite distances, and returns the size that 99% of them stay within.
template <class Scalar>
double summarize(const std::vector<Scalar>& distances) {
  std::vector<double> finite;
  std::ranges::copy_if(distances, std::back_inserter(finite),
                       [](Scalar d) { return std::isfinite(d); });
  if (finite.size() != distances.size())
    report("", io::counted(distances.size() - finite.size(), "point"),
           " without usable coordinates got the distance inf");
  if (finite.empty()) return 0;
  const auto [least, most] = std::ranges::minmax(finite);
  const auto count = static_cast<double>(finite.size());
  report(
      "distances", "from ", least, " to ", most, ", mean ",
      std::reduce(finite.begin(), finite.end()) / count, ", RMS ",
      std::sqrt(std::transform_reduce(finite.begin(), finite.end(), finite.begin(), 0.0) / count));
  const auto last = finite.end() - 1 - std::ssize(finite) / 100;
  std::ranges::nth_element(finite, last, {}, [](double d) { return std::abs(d); });
  return *last != 0 ? std::abs(*last) : std::max(-least, most);
}

template <class Scalar>
void write_colored(const std::filesystem::path& output, const Cloud<Scalar>& points,
                   const std::vector<Scalar>& distances, bool is_signed, double scale) {
  std::vector<io::Color> colors;
  for (const Scalar distance : distances) {
    const double share = distance == 0 ? 0 : distance / scale;
    colors.push_back(!std::isfinite(distance) ? no_value
                     : is_signed              ? color_at(blue_to_red, 1 + share)
                                              : color_at(blue_to_yellow, 2 * share));
  }
  io::write_colored_ply<Scalar, Scalar>(
      output, {points.values, points.dimensions, colors, "distance", distances});
  report("colors", "from blue at ", is_signed ? -scale : 0,
         is_signed ? " to red at " : " to yellow at ", scale);
  report("wrote", output.string());
}

template <class Scalar>
void measure(const DistanceCommand& command, const io::Mesh& mesh, const io::PointTable& points) {
  const std::vector<Scalar> vertices = mesh.vertices.values_as<Scalar>();
  const std::vector<Scalar> values = points.values_as<Scalar>();
  const Cloud<Scalar> cloud{values, mesh.vertices.columns};
  const Device device;
  report("device", device.info().capabilities.device);
  DistanceRun<Scalar> done;
  try {
    done = measure_distances<Scalar>(device, {vertices, cloud.dimensions}, mesh.triangles, cloud,
                                     command.is_signed, command.backend);
  } catch (const Error& error) {
    // The user made no call, so the file takes its place in the message.
    std::string cause = error.what();
    if (const auto remedy = cause.find("use winding_number"); remedy != std::string::npos)
      cause.replace(remedy, std::string::npos, "leave out --signed");
    throw io::FileError(command.mesh, cause.substr(cause.find(' ') + 1));
  }
  const double scale = summarize(done.distances);
  report_time("build", done.build_time);
  report_time("search", done.search_time);
  if (!command.output) return;
  if (io::names_ply(*command.output))
    return write_colored(*command.output, cloud, done.distances, command.is_signed, scale);
  write_and_report({{*command.output, points.rows, 1, std::span<const Scalar>(done.distances)}});
}

}  // namespace

void run(const DistanceCommand& command) {
  if (command.output) {
    const auto kind = command.is_signed ? io::Output::Kind::scores : io::Output::Kind::distances;
    io::check_table_or_ply({*command.output, kind, 1}, {command.mesh, command.points});
  }
  Stopwatch watch;
  const io::Mesh mesh = io::read_mesh(command.mesh);
  const io::PointTable points = io::read_points(command.points, command.columns);
  const Milliseconds read_time = watch.lap();
  if (points.columns != mesh.vertices.columns && points.rows != 0) {
    throw io::FileError(command.points,
                        io::concat("its points have ", io::counted(points.columns, "coordinate"),
                                   " but the mesh's have ", mesh.vertices.columns,
                                   "; choose those with --columns"));
  }

  const bool is_double =
      means_double(command.precision, mesh.vertices.is_double() || points.is_double());
  report("mesh", io::counted(mesh.triangles.size() / 3, "triangle"), ", from ",
         command.mesh.string());
  report_table("points", points, is_double, command.points);
  report_time("read", read_time);
  is_double ? measure<double>(command, mesh, points) : measure<float>(command, mesh, points);
}

}  // namespace plesio::tool
