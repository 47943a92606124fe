#include "tool/search_command.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "tool/device_search.hpp"
#include "tool/io/error.hpp"
#include "tool/io/point_file.hpp"
#include "tool/io/table_file.hpp"
#include "tool/report.hpp"
#include "tool/verify.hpp"

namespace plesio::tool {
namespace {

using Path = std::filesystem::path;

struct Inputs {
  io::PointTable points;
  std::optional<io::PointTable> queries;
  Milliseconds read_time{};
};

// Refuses queries whose coordinates may not be those of the points.
io::PointTable read_queries(const SearchCommand& command, const io::PointTable& points) {
  const bool has_own_columns = command.query_columns.is_given();
  io::ColumnChoice choice = has_own_columns ? command.query_columns : command.columns;
  choice.option = "--query-columns";
  io::PointTable queries = io::read_points(*command.queries, choice);

  const auto refuse = [&](const auto&... cause) {
    throw io::FileError(*command.queries, io::concat(cause...));
  };
  if (queries.columns != points.columns) {
    refuse("queries have ", io::counted(queries.columns, "coordinate"), ", but the points in ",
           command.points.string(), " have ", points.columns);
  }
  if (has_own_columns) return queries;

  const io::SourceTable& ours = queries.source;
  const io::SourceTable& theirs = points.source;
  const bool numbers_differ =
      choice.has_numbers() && (ours.width != theirs.width || ours.header != theirs.header);
  const bool order_differs = ours.names_read != theirs.names_read &&
                             std::ranges::is_permutation(ours.names_read, theirs.names_read);
  if (numbers_differ || order_differs) {
    refuse("its columns are not laid out as in ", command.points.string(),
           "; pick its coordinates with ", choice.option);
  }
  return queries;
}

Inputs read_inputs(const SearchCommand& command) {
  Stopwatch watch;
  Inputs inputs{.points = io::read_points(command.points, command.columns)};
  if (command.queries) inputs.queries = read_queries(command, inputs.points);
  inputs.read_time = watch.lap();
  return inputs;
}

// Converts the table in place, and reports what it holds.
template <class Scalar>
Cloud<Scalar> prepare(std::string_view label, const Path& path, io::PointTable& table) {
  using Values = std::vector<Scalar>;
  if (!std::holds_alternative<Values>(table.values)) table.values = table.values_as<Scalar>();
  const Cloud<Scalar> cloud{std::get<Values>(table.values), table.columns};

  report_table(label, table, table.is_double(), path);
  if (const std::size_t count = cloud.size() - cloud.finite_rows(); count > 0) {
    report("", "NaN or infinity keeps ", io::counted(count, "row"), " out of the search");
  }
  return cloud;
}

template <class Scalar>
Answer<Scalar> allocate_answer(std::size_t queries, std::size_t k) {
  try {
    return {std::vector<std::int32_t>(queries * k), std::vector<Scalar>(queries * k),
            std::vector<std::int32_t>(queries)};
  } catch (const std::exception&) {
    const double bytes = static_cast<double>(queries * k) * (sizeof(std::int32_t) + sizeof(Scalar));
    throw std::runtime_error(io::concat("there is not enough memory for ", queries, " x ", k,
                                        " neighbors (", std::setprecision(3), bytes / 1e9,
                                        " GB); ask for fewer"));
  }
}

void report_settings(const SearchSettings& settings) {
  const std::string_view self = settings.exclude_self ? ", excluding self" : "";
  if (settings.radius) {
    report("search", "first ", settings.k, " within ", std::setprecision(15), *settings.radius,
           self);
  } else {
    report("search", settings.k, " nearest", self);
  }
}

void report_neighbors(const std::vector<std::int32_t>& counts, const SearchSettings& settings) {
  report_counts("neighbors", counts, "query");
  const auto full = std::ranges::count(counts, static_cast<std::int32_t>(settings.k));
  if (settings.radius && full > 0) {
    report("", full, " of ", counts.size(), " queries reached --max-neighbors, and may have more");
  }
}

std::vector<io::Output> outputs_of(const SearchCommand& command) {
  using Kind = io::Output::Kind;
  const SearchSettings& settings = command.settings;
  std::vector<io::Output> outputs;
  if (command.indices) outputs.push_back({*command.indices, Kind::indices, settings.k});
  if (command.squared_distances) {
    outputs.push_back({*command.squared_distances,
                       settings.radius ? Kind::ball_distances : Kind::distances, settings.k});
  }
  return outputs;
}

template <class Scalar>
void write_outputs(const SearchCommand& command, const Answer<Scalar>& answer) {
  const std::size_t rows = answer.counts.size();
  const std::size_t columns = command.settings.k;
  std::vector<io::TableFile> tables;
  if (command.indices) {
    tables.push_back({*command.indices, rows, columns, std::span(answer.indices)});
  }
  if (command.squared_distances) {
    tables.push_back(
        {*command.squared_distances, rows, columns, std::span(answer.squared_distances)});
  }
  write_and_report(tables);
}

template <class Scalar>
void run_in_precision(const SearchCommand& command, Inputs& inputs) {
  Search<Scalar> search{.settings = command.settings, .is_self_search = !command.queries};
  search.points = prepare<Scalar>("points", command.points, inputs.points);
  if (command.queries && inputs.queries) {
    search.queries = prepare<Scalar>("queries", *command.queries, *inputs.queries);
  } else {
    search.queries = search.points;
    report("queries", "the points themselves");
  }
  report_settings(command.settings);

  Answer<Scalar> answer = allocate_answer<Scalar>(search.queries.size(), command.settings.k);
  const Device device;
  const SearchRun done = find_neighbors(device, search, answer);
  report("device", device.info().capabilities.device);
  report("path", done.path);
  report_neighbors(answer.counts, command.settings);

  if (command.verify) {
    const std::size_t compared = verify(search, answer);
    report("verified", compared, " of ", search.queries.size(),
           " queries match brute force bit for bit");
  }

  report_time("read", inputs.read_time);
  if (done.copy_time > Milliseconds::zero()) report_time("copy", done.copy_time);
  report_time("search", done.search_time);
  write_outputs(command, answer);
}

}  // namespace

void run(const SearchCommand& command) {
  io::check_outputs(outputs_of(command), io::given({command.points, command.queries}));
  Inputs inputs = read_inputs(command);
  const bool has_doubles =
      inputs.points.is_double() || (inputs.queries && inputs.queries->is_double());
  if (means_double(command.precision, has_doubles)) {
    run_in_precision<double>(command, inputs);
  } else {
    run_in_precision<float>(command, inputs);
  }
}

}  // namespace plesio::tool
