#include "pairs/cases.hpp"

#include <string>
#include <utility>

#include "pairs/vesin_peer.hpp"

namespace plesio::perf {
namespace {

/// Rows of up to 128 indices, twice over when they are sorted, and the sorted particles.
double needed_bytes(const PairCase& c) {
  return (c.sort_rows ? 1400.0 : 800.0) * c.particles.count;
}

/// The atoms in a cube of fcc cells.
int atoms(std::int64_t cells_across) {
  return static_cast<int>(4 * cells_across * cells_across * cells_across);
}

void add(const Suite& suite, const std::string& table, const std::string& row,
         const std::string& column, const PairCase& c) {
  suite.add(table, row, column, needed_bytes(c),
            [c](const Timer& timer) { return measure(c, timer); });
}

void add_tables(const Suite& suite, bool is_double) {
  const int count = atoms(suite.size(8, 40, 100));
  const Particles liquid{System::liquid, count};
  const std::string precision = is_double ? " double" : "";
  const auto add_row = [&](const std::string& table, const std::string& row, PairCase c) {
    c.is_double |= is_double;
    for (const Backend backend : suite.backends()) {
      c.backend = backend;
      add(suite, table + precision, row, to_string(backend), c);
    }
  };

  for (const auto& [name, layout] : {std::pair{", row-major", RowLayout::row_major},
                                     {", compressed", RowLayout::compressed},
                                     {", column-major", RowLayout::column_major}}) {
    for (auto [variant, c] :
         {std::pair<std::string, PairCase>{"open", {.particles = liquid}},
          {"periodic", {.particles = liquid, .periodic = true}},
          {"half", {.particles = liquid, .half = true}},
          {"scattered order", {.particles = {System::shuffled, count}}},
          {"small periodic",
           {.particles = {System::liquid, atoms(suite.size(6, 14, 14))}, .periodic = true}}}) {
      c.layout = layout;
      if (!is_double || variant == "open") add_row("liquid", variant + name, c);
    }
  }
  if (is_double) {
    const std::string row = "periodic half, compressed";
    add_row("liquid", row, {.particles = liquid, .periodic = true, .half = true});
#if defined(PLESIO_HAVE_VESIN)
    suite.add("liquid double", row, "vesin", 2000.0 * count, [&suite, liquid](const Timer& timer) {
      return measure_vesin(liquid, suite.device.threads, timer);
    });
#endif
    return;
  }

  const int structures = static_cast<int>(suite.size(16, 256, 256));
  add_row("systems", "liquid", {.particles = liquid});
  add_row("systems", "clustered", {.particles = {System::clustered, count}});
  add_row("systems", "polydisperse", {.particles = {System::polydisperse, count}});
  add_row("systems", "batched", {.particles = {System::batched, structures * atoms_per_structure}});
  add_row("systems", "two droplets", {.particles = {System::droplets, count}});
  add_row("systems", "one escaped atom", {.particles = {System::escaped, count}});
  add_row("systems", "droplet in a huge box",
          {.particles = {System::huge_box, count}, .is_double = true, .periodic = true});
  add_row("systems", "a rare type", {.particles = {System::rare_type, count}});
  add_row("systems", "mixed radii", {.particles = {System::mixed_radii, count}});
  add_row("systems", "adaptive radii", {.particles = {System::adaptive, count}});
  add_row("systems", "adaptive radii, a tenth as many",
          {.particles = {System::adaptive, count / 10}});
  add_row("systems", "8 atoms in a cube", {.particles = {System::tiny_cube, 8}, .periodic = true});
  add_row("systems", "8 atoms in a skewed cell",
          {.particles = {System::skewed, 8}, .periodic = true});

  const RowLayout for_reading =
      suite.device.is_host ? RowLayout::compressed : RowLayout::column_major;
  add_row("list calls", "build with sorted rows", {.particles = liquid, .sort_rows = true});
  add_row("list calls", "needs rebuild",
          {.particles = liquid, .periodic = true, .timed = Timed::needs_rebuild});
  add_row("list calls", "reduce over a list",
          {.particles = liquid,
           .periodic = true,
           .layout = for_reading,
           .timed = Timed::reduce_listed});
  add_row("list calls", "reduce without a list",
          {.particles = liquid, .periodic = true, .timed = Timed::reduce_unlisted});
}

void add_forces(const Suite& suite) {
  const Particles liquid{System::liquid, atoms(suite.size(6, 30, 100))};
  constexpr RowLayout columns = RowLayout::column_major;
  for (const auto& [row, c] :
       {std::pair<std::string, PairCase>{"open", {.particles = liquid, .is_double = true}},
        {"periodic", {.particles = liquid, .is_double = true, .periodic = true}},
        {"periodic, float", {.particles = liquid, .periodic = true}},
        {"periodic, column-major",
         {.particles = liquid, .is_double = true, .periodic = true, .layout = columns}},
        {"periodic, column-major, float",
         {.particles = liquid, .periodic = true, .layout = columns}}}) {
    if (suite.device.is_host && c.layout == columns) continue;
    for (const auto& [column, loop] : {std::pair{"for_each_pair", ForceLoop::for_each_pair},
                                       {"for_each_neighbor", ForceLoop::for_each_neighbor},
                                       {"by hand", ForceLoop::by_hand}}) {
      suite.add("forces", row, column, needed_bytes(c), [c = c, loop = loop](const Timer& timer) {
        return measure_forces(c, loop, timer);
      });
    }
  }
}

}  // namespace

void add_pair_cases(const Suite& suite) {
  add_forces(suite);
  add_tables(suite, false);
  add_tables(suite, true);
  if (suite.is_quick) return;
  for (const Backend backend : suite.backends()) {
    // Just over 10³, 10⁴ and so on to 10⁸ atoms.
    for (const int cells_across : {7, 14, 30, 63, 136, 293}) {
      const int count = atoms(cells_across);
      add(suite, sweep_name("liquid", "points", backend), count_name(count), "automatic",
          {.particles = {System::liquid, count}, .periodic = true, .backend = backend});
    }
  }
}

}  // namespace plesio::perf
