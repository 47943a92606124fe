#include <Kokkos_Core.hpp>
#include <iostream>
#include <string>

#include "pairs/measure.hpp"
#include "pairs/vesin_peer.hpp"

namespace plesio::perf {
namespace {

template <class Scalar>
void add_case(const std::string& name, const PairCase& c) {
  for (const Backend backend : {Backend::portable, Backend::native}) {
    if (backend == Backend::native && !capabilities(Space()).native) continue;
    add_benchmark(name + "/" + to_string(backend), [=] { return measure<Scalar>(c, backend); });
  }
}

template <class Scalar>
void add_cases(const std::string& precision) {
  constexpr int count = on_host ? 256'000 : 4'000'000;
  const Particles liquid{System::liquid, count};
  const auto add = [&](const std::string& name, const PairCase& c) {
    add_case<Scalar>(precision + "/" + name, c);
  };

  for (const auto& [name, layout] :
       {std::pair{"csr", RowLayout::compressed}, std::pair{"row_major", RowLayout::row_major},
        std::pair{"column_major", RowLayout::column_major}}) {
    const std::string suffix = std::string("_") + name;
    add("liquid" + suffix, {.particles = liquid, .layout = layout});
    add("periodic" + suffix, {.particles = liquid, .periodic = true, .layout = layout});
    add("half" + suffix, {.particles = liquid, .half = true, .layout = layout});
    add("shuffled" + suffix, {.particles = {System::shuffled, count}, .layout = layout});
    add("small" + suffix,
        {.particles = {System::liquid, 10'976}, .periodic = true, .layout = layout});
  }
  add("clustered", {.particles = {System::clustered, count}});
  add("polydisperse", {.particles = {System::polydisperse, count}});
  add("batched", {.particles = {System::batched, 256 * atoms_per_structure}});
  add("escaped", {.particles = {System::escaped, count}});
  add("droplets", {.particles = {System::droplets, count}});
  add("sorted_rows", {.particles = liquid, .sort_rows = true});
  add("needs_rebuild", {.particles = liquid, .periodic = true, .timed = Timed::needs_rebuild});
  add("reduce_listed", {.particles = liquid,
                        .periodic = true,
                        .layout = on_host ? RowLayout::compressed : RowLayout::column_major,
                        .timed = Timed::reduce_listed});
  add("reduce_unlisted", {.particles = liquid, .periodic = true, .timed = Timed::reduce_unlisted});
}

void add_pair_benchmarks() {
  std::cout << "Plesio " << version() << " on " << capabilities(Space()).device << '\n';
  if constexpr (on_host) {
    const Particles liquid{System::liquid, 256'000};
#if defined(PLESIO_HAVE_VESIN)
    add_benchmark("double/periodic_half/vesin",
                  [=] { return measure_vesin(liquid, Space().concurrency()); });
#endif
    add_case<double>("double/periodic_half", {.particles = liquid, .periodic = true, .half = true});
  }
  add_cases<float>("float");
  add_cases<double>("double");
}

}  // namespace
}  // namespace plesio::perf

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  plesio::perf::add_pair_benchmarks();
  return plesio::perf::run_benchmarks(argc, argv);
}
