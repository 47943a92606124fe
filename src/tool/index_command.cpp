#include "tool/index_command.hpp"

#include <algorithm>
#include <string>

#include <plesio/error.hpp>

#include "tool/command_line.hpp"
#include "tool/device_index.hpp"
#include "tool/io/file.hpp"
#include "tool/io/point_file.hpp"
#include "tool/io/table_file.hpp"
#include "tool/progress_bar.hpp"
#include "tool/report.hpp"
#include "tool/rounding.hpp"

namespace plesio::tool {
namespace {

using Path = std::filesystem::path;

struct VectorFile {
  VectorFile(std::string_view label, const Path& path, const io::ColumnChoice& columns) {
    Stopwatch watch;
    table = io::read_points(path, columns);
    if (table.is_double()) {
      unrounded = std::move(std::get<std::vector<double>>(table.values));
      table.values = std::vector<float>(unrounded.begin(), unrounded.end());
    }
    read_time = watch.lap();
    report_table(label, table, /*is_double=*/false, path);
  }

  Cloud<float> rows() const { return {std::get<std::vector<float>>(table.values), table.columns}; }
  /// Empty if the file stores floats.
  Cloud<double> doubles() const { return {unrounded, table.columns}; }

  io::PointTable table;
  std::vector<double> unrounded;
  Milliseconds read_time{};
};

void refuse_overflow(const Path& path, const VectorFile& file) {
  if (const auto row = find_overflow(file.doubles())) {
    throw io::FileError(
        path, io::concat("vector ", *row, " is too large for the floats of an index; ",
                         "scale the data down, or use 'plesio knn', which keeps doubles"));
  }
}

void refuse_loss(const Path& path, const std::optional<Rounding>& loss) {
  if (!loss) return;
  throw io::FileError(
      path, io::concat("an index holds floats, and rounding moves vector ", loss->row, " by ",
                       std::setprecision(2), loss->error, ", enough to change its neighbors; ",
                       "use 'plesio knn', which keeps doubles, subtract a common origin, ",
                       "or accept the loss with --precision float"));
}

// Queries may be few or far apart, so their scale must come from the index.
std::optional<Rounding> find_loss_in_queries(const DeviceIndex& index, const VectorFile& queries,
                                             std::size_t probes) {
  constexpr std::size_t neighbors = 64;
  const std::vector<Rounding> sample = sample_roundings(queries.doubles());
  if (std::ranges::all_of(sample, [](const Rounding& one) { return one.error == 0; })) {
    return std::nullopt;
  }
  std::vector<float> rows;
  for (const Rounding& one : sample) {
    const auto row = queries.rows()[one.row];
    rows.insert(rows.end(), row.begin(), row.end());
  }
  const IndexAnswer found = index.search({rows, queries.table.columns}, neighbors, probes);
  return find_lost_detail(sample, {found.values, neighbors});
}

// A shell pattern such as *.tsv puts a user's data in the place of INDEX.
void refuse_to_replace_data(const Path& path) {
  if (!exists(path) || is_empty(path)) return;
  try {
    index_kind(path);
  } catch (const Error&) {
    throw io::FileError(path,
                        "the index would replace a file that is no index of a kind that Plesio "
                        "reads; name another file, or remove this one first");
  }
}

std::vector<io::Output> outputs_of(const IndexSearchCommand& command) {
  using Kind = io::Output::Kind;
  std::vector<io::Output> outputs;
  if (command.indices) outputs.push_back({*command.indices, Kind::ids, command.k});
  if (command.squared_distances) {
    outputs.push_back({*command.squared_distances, Kind::distances, command.k});
  }
  if (command.scores) outputs.push_back({*command.scores, Kind::scores, command.k});
  return outputs;
}

void report_index(const IndexFacts& facts) {
  constexpr const char* metric_names[] = {"squared L2", "inner product", "cosine"};
  const char* kind = facts.subquantizers != 0 ? "IVF-PQ, "
                     : facts.lists != 0       ? "IVF-Flat, "
                                              : "flat, ";
  report("index", kind, facts.size, " x ", facts.dimensions, ", by ",
         metric_names[static_cast<int>(facts.metric)]);
  if (facts.subquantizers != 0) {
    report("", io::counted(facts.lists, "list"), ", ",
           io::counted(facts.subquantizers, "subquantizer"), " of ", facts.bits, " bits");
  } else if (facts.lists != 0) {
    report("", io::counted(facts.lists, "list"),
           facts.storage == Storage::float16 ? " of halves" : " of floats");
  }
}

DeviceIndex build(const Device& device, const IndexBuildCommand& command,
                  const Cloud<float>& rows) {
  const IndexSettings settings{static_cast<int>(command.lists),
                               static_cast<int>(command.subquantizers),
                               static_cast<int>(command.bits), command.metric,
                               command.keeps_halves ? Storage::float16 : Storage::float32};
  ProgressBar bar;
  return {device, rows, settings, [&](const Progress& progress) { bar.show(progress); }};
}

void check_probing(const IndexSearchCommand& command, IndexKind kind) {
  const auto refuse = [](const char* cause) {
    throw UsageError(io::concat(cause, "; see 'plesio index search --help'"));
  };
  if (kind == IndexKind::ivf_pq && command.probes == 0) {
    refuse(command.recall
               ? "an IVF-PQ index lacks the vectors to measure --recall by, so give --probes"
               : "an IVF-PQ index needs --probes of 1 or more");
  }
  if (kind == IndexKind::ivf_flat && command.probes == 0 && !command.recall) {
    refuse("an IVF-Flat index needs --recall, or --probes of 1 or more");
  }
}

/// By an even sample of the queries.
std::size_t probes_for(const DeviceIndex& index, const Cloud<float>& queries, std::size_t k,
                       double recall) {
  const std::size_t count = std::min<std::size_t>(queries.size(), 1000);
  std::vector<float> sample;
  for (std::size_t i = 0; i < count; ++i) {
    const auto row = queries[i * queries.size() / count];
    sample.insert(sample.end(), row.begin(), row.end());
  }
  return index.probes_for({sample, queries.dimensions}, k, recall);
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
  refuse_to_replace_data(command.index);
  const bool for_faiss = io::lowercase(command.index.extension().string()) == ".faiss";
  if (command.metric == Metric::cosine && (for_faiss || command.subquantizers != 0)) {
    throw UsageError(
        io::concat(for_faiss ? "Faiss's format" : "IVF-PQ",
                   " has no cosine; normalize the vectors and use --metric inner-product"));
  }
  VectorFile vectors("vectors", command.vectors, command.columns);
  refuse_overflow(command.vectors, vectors);
  if (command.precision == Precision::of_files) {
    refuse_loss(command.vectors, find_lost_detail(vectors.doubles()));
  }
  vectors.unrounded = std::vector<double>();  // Training needs the memory.
  const Device device;
  report("device", device.info().capabilities.device);

  Stopwatch watch;
  const DeviceIndex index = build(device, command, vectors.rows());
  report_index(index.facts());
  report_time("read", vectors.read_time);
  report_time("build", watch.lap());

  index.save(command.index, for_faiss ? FileFormat::faiss : FileFormat::plesio);
  report_time("write", watch.lap());
  report("wrote", command.index.string(), for_faiss ? ", in Faiss's format" : "");
}

void run(const IndexSearchCommand& command) {
  io::check_outputs(outputs_of(command), {command.index, command.queries});
  const IndexKind kind = index_kind(command.index);
  check_probing(command, kind);
  const VectorFile queries("queries", command.queries, command.columns);
  refuse_overflow(command.queries, queries);
  const Device device;
  report("device", device.info().capabilities.device);

  Stopwatch watch;
  const DeviceIndex index(device, command.index, kind);
  const Milliseconds load_time = watch.lap();
  const IndexFacts facts = index.facts();
  report_index(facts);
  check_fit(command, facts, queries.table.columns);
  const std::size_t probes = kind == IndexKind::ivf_flat && command.recall
                                 ? probes_for(index, queries.rows(), command.k, *command.recall)
                                 : std::min<std::size_t>(command.probes, facts.lists);
  if (facts.lists != 0) {
    report("search", command.k, " best in ", io::counted(probes, "list"));
  } else {
    report("search", command.k, " best, exactly");
  }

  const IndexAnswer answer = index.search(queries.rows(), command.k, probes);
  const Milliseconds search_time = watch.lap();
  // Rounding a query changes a product by no more than the float arithmetic does anyway.
  if (command.precision == Precision::of_files && facts.metric == Metric::squared_l2) {
    refuse_loss(command.queries, find_loss_in_queries(index, queries, probes));
  }
  report_counts("neighbors", answer.counts, "query");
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
