#include "tool/pairs_command.hpp"

#include "tool/device_pairs.hpp"
#include "tool/structure.hpp"

namespace plesio::tool {

void run(const PairsCommand& command) {
  if (command.output) {
    io::check_outputs({{*command.output, io::Output::Kind::pairs, PairsRun::columns}},
                      {command.file});
  }
  const LoadedStructure structure = load_structure(command, "particles");
  report("search", command.half ? "half" : "full", " list within ", std::setprecision(15),
         command.cutoff.value_or(0));
  const PairOptions options{.cutoff = command.cutoff.value_or(0),
                            .half = command.half,
                            .sort_rows = command.output.has_value(),
                            .backend = command.backend};
  const PairsRun done = structure.search([&](const Device& device, const auto& cloud) {
    return list_pairs(device, cloud, structure.cell(), options, options.sort_rows);
  });
  report_counts("pairs", done.counts, "particle");
  report_time("read", structure.read_time);
  report_time("build", done.build_time);
  if (!command.output) return;
  write_and_report({{*command.output, done.table.size() / PairsRun::columns, PairsRun::columns,
                     std::span(done.table)}});
}

}  // namespace plesio::tool
