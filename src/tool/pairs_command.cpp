#include "tool/pairs_command.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include <plesio/error.hpp>

#include "tool/device_pairs.hpp"
#include "tool/io/error.hpp"
#include "tool/io/structure_file.hpp"
#include "tool/io/table_file.hpp"
#include "tool/report.hpp"

namespace plesio::tool {
namespace {

void report_structure(const PairsCommand& command, const io::Structure& structure, bool is_double) {
  const io::PointTable& points = structure.points;
  report("particles", points.rows, " x ", points.columns, is_double ? " double" : " float",
         ", from ", command.file.string());
  for (const std::string& note : points.notes) report("", note);

  std::string_view label = "cell";
  for (int axis = 0; axis < 3; ++axis) {
    if (!structure.periodic[axis]) continue;
    const auto& v = structure.vectors[axis];
    report(std::exchange(label, ""), "periodic along ", "abc"[axis], std::setprecision(10), " = (",
           v[0], ", ", v[1], ", ", v[2], ")");
  }
  if (!label.empty()) report(label, "open");
}

template <class Scalar>
PairsRun find_pairs(const PairsCommand& command, const io::Structure& structure) {
  const std::vector<Scalar> values = structure.points.values_as<Scalar>();
  const PairOptions options{.cutoff = command.cutoff.value_or(0),
                            .half = command.half,
                            .sort_rows = command.output.has_value(),
                            .backend = command.backend};
  const Device device;
  report("device", device.info().capabilities.device);
  try {
    return list_pairs(device, Cloud<Scalar>{values, structure.points.columns},
                      {structure.vectors, structure.periodic}, options, options.sort_rows);
  } catch (const Error& error) {
    // The user made no call, so the file takes its place in the message.
    const std::string_view message = error.what();
    throw io::FileError(command.file, message.substr(message.find(' ') + 1));
  }
}

void report_counts(const std::vector<std::int32_t>& counts) {
  if (counts.empty()) return report("pairs", 0);
  const auto [fewest, most] = std::ranges::minmax(counts);
  report("pairs", std::accumulate(counts.begin(), counts.end(), std::int64_t{0}), ", from ", fewest,
         " to ", most, " per particle");
}

}  // namespace

void run(const PairsCommand& command) {
  if (command.output) {
    io::check_outputs({{*command.output, io::Output::Kind::pairs, PairsRun::columns}},
                      {command.file});
  }
  Stopwatch watch;
  const io::Structure structure = io::read_structure(command.file, command.columns);
  const Milliseconds read_time = watch.lap();

  const bool is_double = command.precision == Precision::of_files
                             ? structure.points.is_double()
                             : command.precision == Precision::float64;
  report_structure(command, structure, is_double);
  report("search", command.half ? "half" : "full", " list within ", std::setprecision(15),
         command.cutoff.value_or(0));
  const PairsRun done =
      is_double ? find_pairs<double>(command, structure) : find_pairs<float>(command, structure);
  report_counts(done.counts);
  report_time("read", read_time);
  report_time("build", done.build_time);
  if (!command.output) return;

  watch.lap();
  io::write_tables({{*command.output, done.table.size() / PairsRun::columns, PairsRun::columns,
                     std::span(done.table)}});
  report_time("write", watch.lap());
  report("wrote", command.output->string());
}

}  // namespace plesio::tool
