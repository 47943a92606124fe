#include <stdexcept>

#include <plesio/sampling.hpp>
#include <plesio/workspace.hpp>

#include "points/cases.hpp"
#include "support/space.hpp"

namespace plesio::perf {
namespace {

using Picks = Kokkos::View<std::int32_t*, Space>;

struct CountDifferences {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& count) const {
    count += a(i) == b(i) ? 0 : 1;
  }

  Picks a;
  Picks b;
};

}  // namespace

Measurement measure_sampling(const PointCase& c, const Timer& timer) {
  const MemoryWatch watch;
  const Space exec;
  const Clouds<float> clouds = draw_clouds<float>(c.distribution, 1, 1, c.points, 3);
  Workspace workspace;
  const auto sample = [&](const Picks& picks, Method method) {
    farthest_points(exec, first_cloud(clouds), c.k, SampleViews{picks},
                    {.backend = c.backend, .method = method, .workspace = &workspace});
  };
  const Picks timed("perf::picks", c.k);
  const double milliseconds = timer([&] { sample(timed, c.method); });
  const double peak = watch.peak();

  const Picks swept("perf::swept_picks", c.k);
  sample(swept, Method::brute_force);
  std::int64_t differences = 0;
  Kokkos::parallel_reduce("perf::compare_picks", Range(0, c.k), CountDifferences{timed, swept},
                          differences);
  if (differences != 0) throw std::runtime_error("the picks differ from those of brute force");
  return {.milliseconds = milliseconds, .items = static_cast<double>(c.k), .peak_bytes = peak};
}

}  // namespace plesio::perf
