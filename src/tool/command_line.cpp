#include "tool/command_line.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/openmp_threads.hpp"
#include "tool/io/numbers.hpp"
#include "tool/io/strings.hpp"

namespace plesio::tool {
namespace {

// `parse` turns the text into a value, or into nothing if it is not what `expected` describes.
template <class Target, class Parse>
CLI::Option* add_value(CLI::App& app, const std::string& name, Target& target,
                       const std::string& expected, Parse parse) {
  return app.add_option_function<std::string>(
      name, [&target, name, expected, parse](const std::string& text) {
        const auto value = parse(text);
        if (!value) throw CLI::ValidationError(name, io::quote(text) + " is not " + expected);
        target = *value;
      });
}

template <class Path>
CLI::Option* add_file(CLI::App& app, const std::string& name, Path& path) {
  const auto parse = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  return add_value(app, name, path, "a file name", parse)->type_name("FILE");
}

// CLI11's own conversion would read 010 as octal.
template <class Count>
CLI::Option* add_count(CLI::App& app, const std::string& name, Count& count, std::size_t least = 0,
                       std::size_t most = std::numeric_limits<std::int32_t>::max()) {
  const auto parse = [=](const std::string& text) {
    const auto value = io::parse_count(text);
    return value && *value >= least && *value <= most ? std::optional(static_cast<int>(*value))
                                                      : std::nullopt;
  };
  return add_value(app, name, count, io::concat("a whole number from ", least, " to ", most),
                   parse);
}

CLI::Option* add_size(CLI::App& app, const std::string& name, std::optional<double>& size) {
  const auto parse = [](const std::string& text) {
    const auto value = io::parse_real<double>(text);
    return value && *value > 0 && std::isfinite(*value) ? value : std::nullopt;
  };
  return add_value(app, name, size, "a finite number above 0", parse);
}

CLI::Option* add_distance(CLI::App& app, const std::string& name, std::optional<double>& distance) {
  const auto parse = [](const std::string& text) {
    const auto value = io::parse_real<double>(text);
    return value && *value >= 0 ? value : std::nullopt;
  };
  return add_value(app, name, distance, "a distance of 0 or more", parse);
}

template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Enum& choice,
                        const std::vector<std::pair<std::string, Enum>>& choices) {
  std::string words;
  for (const auto& entry : choices) words += (words.empty() ? "" : "|") + entry.first;
  const auto parse = [choices](const std::string& text) -> std::optional<Enum> {
    for (const auto& [word, value] : choices) {
      if (word == text) return value;
    }
    return std::nullopt;
  };
  return add_value(app, name, choice, "one of " + words, parse)->type_name(words);
}

CLI::Option* add_columns(CLI::App& app, io::ColumnChoice& columns,
                         const std::string& name = "--columns") {
  return add_value(app, name, columns, "'all', or a list of names or of numbers from 1",
                   io::parse_column_choice)
      ->type_name("LIST")
      ->description("The coordinates of a table: such as 2,3,4 or 2-129 or E,N,H, or all");
}

void add_threads(CLI::App& app, int& threads) {
  add_count(app, "--threads", threads, 1, detail::most_threads)
      ->type_name("N")
      ->description("On a CPU. Default: OMP_NUM_THREADS, or all cores");
}

void add_backend(CLI::App& app, Backend& backend) {
  add_choice(app, "--backend", backend,
             {{"automatic", Backend::automatic},
              {"portable", Backend::portable},
              {"native", Backend::native}})
      ->description("Kokkos kernels (portable) or CUDA kernels (native)");
}

void add_precision(CLI::App& app, Precision& precision) {
  add_choice(app, "--precision", precision,
             {{"float", Precision::float32}, {"double", Precision::float64}})
      ->description("Default: that of the files; text is double");
}

void add_index_precision(CLI::App& app, Precision& precision) {
  add_choice(app, "--precision", precision, {{"float", Precision::float32}})
      ->description("Round doubles to float even where that changes their neighbors");
}

void add_search_options(CLI::App& app, SearchCommand& command) {
  SearchSettings& settings = command.settings;
  add_file(app, "POINTS", command.points)
      ->required()
      ->description("PLY, XYZ, .npy, .fvecs or columns of text");
  add_columns(app, command.columns);
  CLI::Option* const queries = add_file(app, "--queries", command.queries)
                                   ->description("Default: the points query themselves");
  add_columns(app, command.query_columns, "--query-columns")
      ->needs(queries)
      ->description("The same for the queries. Default: as --columns");
  app.add_flag("--exclude-self", settings.exclude_self, "Query i never gets point i");
  add_file(app, "--indices", command.indices)
      ->description("Write indices to .npy or .csv, padded with -1");
  add_file(app, "--squared-distances", command.squared_distances)
      ->description("Write squared distances to .npy or .csv, padded with inf");
  add_backend(app, settings.backend);
  add_choice(app, "--method", settings.method,
             {{"automatic", Method::automatic},
              {"brute_force", Method::brute_force},
              {"tree", Method::tree},
              {"gemm", Method::gemm}})
      ->description("Every method gives the same answer");
  add_precision(app, command.precision);
  app.add_flag("--verify", command.verify, "Compare a sample with brute force, bit for bit");
}

void add_knn_options(CLI::App& app, SearchCommand& command) {
  add_count(app, "-k", command.settings.k)
      ->required()
      ->type_name("K")
      ->description("Neighbors per query");
  add_search_options(app, command);
}

void add_ball_options(CLI::App& app, SearchCommand& command) {
  add_distance(app, "--radius", command.settings.radius)
      ->required()
      ->type_name("R")
      ->description("Points at exactly this distance count");
  add_count(app, "--max-neighbors", command.settings.k)
      ->required()
      ->type_name("K")
      ->description("Keep the first K, in index order");
  add_search_options(app, command);
}

void add_pairs_options(CLI::App& app, PairsCommand& command) {
  add_file(app, "STRUCTURE", command.file)
      ->required()
      ->description("Extended XYZ, or any point file as an open system");
  add_columns(app, command.columns);
  add_distance(app, "--cutoff", command.cutoff)
      ->required()
      ->type_name("R")
      ->description("Pairs at exactly this distance count");
  app.add_flag("--half", command.half, "List each pair once instead of both ways");
  add_file(app, "--output", command.output)->description("Write rows i j Sx Sy Sz to .npy or .csv");
  add_backend(app, command.backend);
  add_precision(app, command.precision);
}

void add_distance_options(CLI::App& app, DistanceCommand& command) {
  add_file(app, "MESH", command.mesh)->required()->description("PLY with faces");
  add_file(app, "POINTS", command.points)
      ->required()
      ->description("PLY, XYZ, .npy, .fvecs or columns of text");
  add_columns(app, command.columns);
  app.add_flag("--signed", command.is_signed, "Negative inside the mesh, which must be closed");
  add_file(app, "--output", command.output)
      ->description("Write the distances to .npy or .csv, or the points colored by them to .ply");
  add_backend(app, command.backend);
  add_precision(app, command.precision);
}

void add_cluster_options(CLI::App& app, ClusterCommand& command) {
  Grouping& grouping = command.grouping;
  add_file(app, "FILE", command.file)
      ->required()
      ->description("Any point file, or extended XYZ with its cell");
  add_columns(app, command.columns);
  CLI::Option* const min_points =
      add_count(app, "--min-points", grouping.min_points, 1)
          ->type_name("M")
          ->description("The neighbors, itself included, that make a point dense");
  CLI::App& method = *app.add_option_group("Method");
  method.require_option(1);
  add_distance(method, "--link", grouping.link)
      ->excludes(min_points)
      ->type_name("R")
      ->description("Friends of friends: points this near share a group");
  add_distance(method, "--radius", grouping.radius)
      ->needs(min_points)
      ->type_name("R")
      ->description("DBSCAN: a core point has M points this near");
  add_count(method, "--min-cluster-size", grouping.min_cluster_size, 2)
      ->type_name("S")
      ->description("HDBSCAN, which needs no radius. M is S by default");
  add_file(app, "--output", command.output)
      ->description("Write the labels to .npy or .csv, or the points colored by them to .ply");
  add_backend(app, command.backend);
  add_precision(app, command.precision);
}

void add_rdf_options(CLI::App& app, RdfCommand& command) {
  add_file(app, "STRUCTURE", command.file)
      ->required()
      ->description("Extended XYZ, or any point file with --volume");
  add_columns(app, command.columns);
  add_size(app, "--cutoff", command.cutoff)
      ->type_name("R")
      ->description("The end of the last bin. Default: half the cell's least width");
  add_count(app, "--bins", command.bins, 1, 1 << 20)->type_name("N")->description("Default: 100");
  add_size(app, "--volume", command.volume)
      ->type_name("V")
      ->description("What the particles fill. Default: the cell");
  add_file(app, "--output", command.output)
      ->description("Write rows r, g(r), pairs to .npy or .csv. Default: print r and g(r)");
  add_backend(app, command.backend);
  add_precision(app, command.precision);
}

// The subcommand's options fill in a new command, which becomes `chosen` if the user names it.
template <class Subcommand>
void add_subcommand(CLI::App& app, std::optional<Invocation>& chosen, const std::string& name,
                    const std::string& summary, void (*add_options)(CLI::App&, Subcommand&)) {
  const auto command = std::make_shared<Subcommand>();
  CLI::App& subcommand = *app.add_subcommand(name, summary);
  add_options(subcommand, *command);
  const auto threads = std::make_shared<int>(0);
  add_threads(subcommand, *threads);
  subcommand.callback([&chosen, command, threads] { chosen = Invocation{*command, *threads}; });
}

void add_index_build_options(CLI::App& app, IndexBuildCommand& command) {
  add_file(app, "VECTORS", command.vectors)
      ->required()
      ->description(".npy, .fvecs or columns of text");
  add_file(app, "INDEX", command.index)
      ->required()
      ->description("A name ending in .faiss gets Faiss's format");
  add_columns(app, command.columns);
  add_count(app, "--lists", command.lists)
      ->required()
      ->type_name("N")
      ->description("Clusters; try the square root of the number of vectors");
  CLI::Option* const codes =
      add_count(app, "--subquantizers", command.subquantizers, 1)
          ->type_name("M")
          ->description(
              "Keep codes of M symbols (IVF-PQ), not whole vectors; M must divide the dimension");
  add_count(app, "--bits", command.bits)
      ->needs(codes)
      ->type_name("B")
      ->description("Per symbol: 4 to 8 (default)");
  app.add_flag("--half", command.keeps_halves, "Keep whole vectors in half precision")
      ->excludes(codes);
  add_choice(app, "--metric", command.metric,
             {{"l2", Metric::squared_l2},
              {"inner-product", Metric::inner_product},
              {"cosine", Metric::cosine}})
      ->description("Default: l2");
  add_index_precision(app, command.precision);
}

void add_index_search_options(CLI::App& app, IndexSearchCommand& command) {
  add_file(app, "INDEX", command.index)
      ->required()
      ->description("IVF-Flat, IVF-PQ or flat, from Plesio or Faiss");
  add_file(app, "QUERIES", command.queries)
      ->required()
      ->description(".npy, .fvecs or columns of text");
  add_columns(app, command.columns);
  add_count(app, "-k", command.k)->required()->type_name("K")->description("Neighbors per query");
  CLI::Option* const probes = add_count(app, "--probes", command.probes)
                                  ->type_name("P")
                                  ->description("Lists to search per query");
  const auto parse_share = [](const std::string& text) {
    const auto value = io::parse_real<double>(text);
    return value && *value > 0 && *value <= 1 ? value : std::nullopt;
  };
  add_value(app, "--recall", command.recall, "a share above 0 and up to 1, such as 0.99",
            parse_share)
      ->excludes(probes)
      ->type_name("R")
      ->description("For IVF-Flat: the least probes that find this share of the true neighbors");
  add_file(app, "--indices", command.indices)
      ->description("Write ids to .npy or .csv, padded with -1");
  add_file(app, "--squared-distances", command.squared_distances)
      ->description("Write squared distances to .npy or .csv, padded with inf");
  add_file(app, "--scores", command.scores)
      ->description("The same for inner product or cosine, padded with -inf");
  add_index_precision(app, command.precision);
}

void add_index_subcommands(CLI::App& app, std::optional<Invocation>& chosen) {
  CLI::App& index = *app.add_subcommand("index", "Build or search an index file of vectors");
  index.require_subcommand(1);
  add_subcommand(index, chosen, "build", "Train an IVF-Flat or IVF-PQ index, fill it and save it",
                 add_index_build_options);
  add_subcommand(index, chosen, "search", "Find the k best vectors for each query",
                 add_index_search_options);
}

}  // namespace

std::optional<Invocation> parse_command_line(int argc, const char* const* argv) {
  CLI::App app("Exact neighbor search on your own files.", "plesio");
  app.set_version_flag("--version", "plesio " PLESIO_VERSION);
  app.require_subcommand(0, 1);

  std::optional<Invocation> chosen;
  add_subcommand<InfoCommand>(app, chosen, "info", "Show the build and the hardware that it uses",
                              [](CLI::App&, InfoCommand&) {});
  add_subcommand(app, chosen, "knn", "Find the k nearest points to each query", add_knn_options);
  add_subcommand(app, chosen, "ball", "Find points within a radius of each query",
                 add_ball_options);
  add_subcommand(app, chosen, "pairs", "List all pairs within a cutoff, periodic images included",
                 add_pairs_options);
  add_subcommand(app, chosen, "distance", "Measure how far each point is from a mesh",
                 add_distance_options);
  add_subcommand(app, chosen, "cluster", "Group points by friends of friends, DBSCAN or HDBSCAN",
                 add_cluster_options);
  add_subcommand(app, chosen, "rdf", "Compute the radial distribution function g(r)",
                 add_rdf_options);
  add_index_subcommands(app, chosen);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    std::string scope;
    for (auto named = app.get_subcommands(); !named.empty(); named = named[0]->get_subcommands()) {
      scope += named[0]->get_name() + ' ';
    }
    throw UsageError(io::concat(error.what(), "; see 'plesio ", scope, "--help'"));
  }
  if (!chosen) throw UsageError("a subcommand is required; see 'plesio --help'");
  return chosen;
}

}  // namespace plesio::tool
