#include <Kokkos_Core.hpp>
#include <iostream>
#include <vector>

#include "points/measure.hpp"
#include "points/nanoflann_peer.hpp"

namespace plesio::perf {
namespace {

void add_point_benchmarks() {
  const Capabilities available = capabilities(Space());
  std::cout << "Plesio " << version() << " on " << available.device;
  if (on_host) {
    std::cout << ", " << available.vector_instructions << ", threads: " << Space().concurrency();
  }
  std::cout << ". B: workspace bytes per point or query\n";

  const std::vector<NamedCase> cases = on_host ? cpu_cases() : gpu_cases();
#if defined(PLESIO_HAVE_NANOFLANN)
  const NamedCase& compared = cases.front();
  add_benchmark(compared.name + "/nanoflann", [c = compared.what] { return measure_nanoflann(c); });
#endif
  for (const NamedCase& named : cases) {
    for (const Backend backend : {Backend::portable, Backend::native}) {
      if (backend == Backend::native && !available.native) continue;
      add_benchmark(named.name + "/" + to_string(backend),
                    [c = named.what, backend] { return measure(c, backend); });
    }
  }
}

}  // namespace
}  // namespace plesio::perf

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  plesio::perf::add_point_benchmarks();
  return plesio::perf::run_benchmarks(argc, argv);
}
