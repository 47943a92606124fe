#include "tool/index_command.hpp"

#include <algorithm>
#include <string>

#include "tool/command_line.hpp"
#include "tool/device_index.hpp"
#include "tool/io/file.hpp"
#include "tool/io/point_file.hpp"
#include "tool/io/table_file.hpp"
#include "tool/progress_bar.hpp"
#include "tool/report.hpp"

namespace plesio::tool {
namespace {

using Path = std::filesystem::path;

struct VectorFile {
  VectorFile(std::string_view label, const Path& path, const io::ColumnChoice& columns) {
    Stopwatch watch;
    table = io::read_points(path, columns);
    if (table.is_double()) table.values = table.values_as<float>();
    read_time = watch.lap();
    report(label, table.rows, " x ", table.columns, " float, from ", path.string());
    for (const std::string& note : table.notes) report("", note);
  }

  Cloud<float> rows() const { return {std::get<std::vector<float>>(table.values), table.columns}; }

  io::PointTable table;
  Milliseconds read_time{};
};

void report_index(const IndexFacts& facts) {
  constexpr const char* metric_names[] = {"squared L2", "inner product", "cosine"};
  report("index", facts.ivf_pq ? "IVF-PQ, " : "flat, ", facts.size, " x ", facts.dimensions,
         ", by ", metric_names[static_cast<int>(facts.metric)]);
  if (!facts.ivf_pq) return;
  report("", io::counted(facts.ivf_pq->lists, "list"), ", ",
         io::counted(facts.ivf_pq->subquantizers, "subquantizer"), " of ", facts.ivf_pq->bits,
         " bits");
}

DeviceIndex build(const Device& device, const IndexBuildCommand& command,
                  const Cloud<float>& rows) {
  const IvfPqSettings settings{static_cast<int>(command.lists),
                               static_cast<int>(command.subquantizers),
                               static_cast<int>(command.bits)};
  ProgressBar bar;
  return {device, rows, settings, [&](const Progress& progress) { bar.show(progress); }};
}

void check_fit(const IndexSearchCommand& command, const IndexFacts& facts, std::size_t components) {
  if (components != facts.dimensions) {
    throw io::FileError(command.queries,
                        io::concat("queries have ", io::counted(components, "component"), ", but ",
                                   command.index.string(), " has ", facts.dimensions));
  }
  if (facts.metric == Metric::squared_l2 ? command.scores : command.squared_distances) {
    throw io::FileError(command.index, facts.metric == Metric::squared_l2
                                           ? "it gives --squared-distances, not --scores"
                                           : "it gives --scores, not --squared-distances");
  }
}

}  // namespace

void run(const IndexBuildCommand& command) {
  io::check_writable(command.index, {command.vectors});
  const VectorFile vectors("vectors", command.vectors, command.columns);
  const Device device;
  report("device", device.info().capabilities.device);

  Stopwatch watch;
  const DeviceIndex index = build(device, command, vectors.rows());
  report_index(index.facts());
  report_time("read", vectors.read_time);
  report_time("build", watch.lap());

  const bool for_faiss = io::lowercase(command.index.extension().string()) == ".faiss";
  index.save(command.index, for_faiss ? FileFormat::faiss : FileFormat::plesio);
  report_time("write", watch.lap());
  report("wrote", command.index.string(), for_faiss ? ", in Faiss's format" : "");
}

void run(const IndexSearchCommand& command) {
  io::check_outputs(io::given({command.indices, command.squared_distances, command.scores}),
                    {command.index, command.queries});
  const IndexKind kind = index_kind(command.index);
  if (kind == IndexKind::ivf_pq && command.probes == 0) {
    throw UsageError(
        "an IVF-PQ index needs --probes of 1 or more; see 'plesio index search --help'");
  }
  const VectorFile queries("queries", command.queries, command.columns);
  const Device device;
  report("device", device.info().capabilities.device);

  Stopwatch watch;
  const DeviceIndex index(device, command.index, kind);
  const Milliseconds load_time = watch.lap();
  const IndexFacts facts = index.facts();
  report_index(facts);
  check_fit(command, facts, queries.table.columns);
  if (facts.ivf_pq) {
    const auto probes = std::min<std::size_t>(command.probes, facts.ivf_pq->lists);
    report("search", command.k, " best in ", io::counted(probes, "list"));
  } else {
    report("search", command.k, " best, exactly");
  }

  const IndexAnswer answer = index.search(queries.rows(), command.k, command.probes);
  const Milliseconds search_time = watch.lap();
  report_neighbors(answer.counts);
  report_time("read", queries.read_time);
  report_time("load", load_time);
  report_time("search", search_time);

  const std::size_t rows = queries.table.rows;
  std::vector<io::TableFile> tables;
  if (command.indices) tables.push_back({*command.indices, rows, command.k, std::span(answer.ids)});
  for (const Path& path : io::given({command.squared_distances, command.scores})) {
    tables.push_back({path, rows, command.k, std::span(answer.values)});
  }
  write_and_report(tables);
}

}  // namespace plesio::tool
