#include "tool/device_distances.hpp"

#include <cmath>

#include <plesio/shape_index.hpp>

#include "tool/transfers.hpp"

namespace plesio::tool {

template <class Scalar>
DistanceRun<Scalar> measure_distances(const Device& /*device*/, const Cloud<Scalar>& vertices,
                                      std::span<const std::int32_t> faces,
                                      const Cloud<Scalar>& points, bool is_signed,
                                      Backend backend) {
  constexpr const char* call = "plesio::distance";
  const Execution exec;
  const auto shapes =
      triangles(upload(call, vertices), upload(call, Cloud<std::int32_t>{faces, 3}));
  const auto queries = upload(call, points);

  Stopwatch watch;
  const ShapeIndex mesh(exec, shapes, {backend});
  const Milliseconds build_time = watch.lap();
  std::vector<Scalar> distances = download(
      is_signed
          ? mesh.signed_distance(exec, queries, {backend})
          : mesh.closest(exec, queries, ClosestOptions{.backend = backend}).squared_distances);
  if (!is_signed) {
    for (Scalar& distance : distances) distance = std::sqrt(distance);
  }
  return {std::move(distances), build_time, watch.lap()};
}

template DistanceRun<float> measure_distances(const Device&, const Cloud<float>&,
                                              std::span<const std::int32_t>, const Cloud<float>&,
                                              bool, Backend);
template DistanceRun<double> measure_distances(const Device&, const Cloud<double>&,
                                               std::span<const std::int32_t>, const Cloud<double>&,
                                               bool, Backend);

}  // namespace plesio::tool
