// Times each call of ShapeIndex, and checks a sample of its results against all shapes.
#include "shapes/cases.hpp"

#include <cmath>
#include <future>
#include <span>
#include <stdexcept>

#include <plesio/shape_index.hpp>
#include <plesio/workspace.hpp>

#include "shapes/scenes.hpp"
#include "support/space.hpp"

namespace plesio::perf {

namespace {

namespace shapes = detail::shapes;

template <class T>
using Rows = Kokkos::View<T**, Kokkos::LayoutRight, Space::memory_space>;

template <class T, class From>
Rows<T> upload(const std::vector<From>& values, std::size_t columns) {
  const Rows<T> rows("perf::rows", values.size() / columns, columns);
  const auto mirror = Kokkos::create_mirror_view(rows);
  std::ranges::transform(values, mirror.data(), [](From value) { return static_cast<T>(value); });
  Kokkos::deep_copy(rows, mirror);
  return rows;
}

template <class Scalar>
Vector3<Scalar> row_of(const Coordinates& rows, std::int64_t row) {
  return detail::vector_cast<Scalar>(
      Vector3<double>{rows[3 * row], rows[3 * row + 1], rows[3 * row + 2]});
}

/// Throws unless the first queries got the least shape by `key(shape, query)`, or none.
template <class Scalar, class Indices, class Key>
void check_least(const Mesh& mesh, shapes::Kind kind, const Indices& indices, const Key& key) {
  const auto found = host_copy(indices);
  const int corners = shapes::corners_of(kind);
  for (int query = 0; query < 3; ++query) {
    auto best = detail::Candidate<Scalar>::none();
    for (int i = 0; i < std::ssize(mesh.corners) / corners; ++i) {
      const auto at = [&](int k) {
        return row_of<Scalar>(mesh.vertices, mesh.corners[i * corners + k % corners]);
      };
      const Scalar own = key(shapes::Shape<Scalar>{kind, {at(0), at(1), at(2), at(3)}}, query);
      if (own < best.key) best = {i, own};
    }
    if (found(query) != (best.is_real() ? best.index : -1))
      throw std::runtime_error("query " + std::to_string(query) + " differs from brute force");
  }
}

/// Drawn when a case first needs it.
template <class T>
using Lazy = std::shared_future<T>;

template <class Make>
auto lazy(const Make& make) {
  return std::async(std::launch::deferred, make).share();
}

struct Scenes {
  Lazy<Mesh> mesh;
  Lazy<Coordinates> far;
  Lazy<Coordinates> near;
  Lazy<Coordinates> origins;
  Lazy<Coordinates> directions;
  Lazy<Mesh> cells;
  Lazy<Coordinates> in_cells;
};

template <class Scalar>
class ShapeRun {
 public:
  ShapeRun(const Scenes& scenes, Backend backend, const Timer& timer)
      : scenes_(scenes), options_{backend, &workspace_}, timer_(timer) {}

  Measurement build() {
    const auto mesh = build_mesh();
    return time(index_.size(), [&] { index_.rebuild(exec_, mesh, options_); });
  }

  Measurement refit() {
    const auto mesh = build_mesh();
    return time(index_.size(), [&] { index_.refit(exec_, mesh, options_); });
  }

  Measurement closest_far() { return closest(scenes_.far.get()); }
  Measurement closest_near() { return closest(scenes_.near.get()); }

  Measurement first_hit() {
    build_mesh();
    const auto origins = upload<Scalar>(scenes_.origins.get(), 3);
    const auto directions = upload<Scalar>(scenes_.directions.get(), 3);
    RayHits<Scalar> hits;
    Measurement measured = time(origins.extent(0), [&] {
      index_.cast(exec_, origins, directions, hits,
                  {.backend = options_.backend, .workspace = &workspace_});
    });
    check_least<Scalar>(
        scenes_.mesh.get(), shapes::Kind::triangles, hits.indices, [&](const auto& shape, int q) {
          return hit_on(shape, shapes::Ray<Scalar>::of(row_of<Scalar>(scenes_.origins.get(), q),
                                                       row_of<Scalar>(scenes_.directions.get(), q),
                                                       0, INFINITY))
              .t;
        });
    return measured;
  }

  Measurement winding_number() {
    build_mesh();
    const auto points = upload<Scalar>(scenes_.far.get(), 3);
    const Kokkos::View<Scalar*, Space::memory_space> turns("perf::turns", points.extent(0));
    return time(turns.size(), [&] { index_.winding_number(exec_, points, turns, options_); });
  }

  Measurement locate() {
    const Mesh& mesh = scenes_.cells.get();
    const auto cells = tetrahedra(upload<Scalar>(mesh.vertices, 3), upload<int>(mesh.corners, 4));
    const auto points = upload<Scalar>(scenes_.in_cells.get(), 3);
    Locations<Scalar> found;
    Measurement measured = time(points.extent(0), [&] {
      index_.rebuild(exec_, cells, options_);
      index_.locate(exec_, points, found, options_);
    });
    check_least<Scalar>(mesh, shapes::Kind::tetrahedra, found.indices,
                        [&](const auto& shape, int q) {
                          return locate_in(shape, row_of<Scalar>(scenes_.in_cells.get(), q)).key;
                        });
    return measured;
  }

  Measurement overlaps() {
    const Coordinates& low = scenes_.in_cells.get();
    const std::int64_t count = std::ssize(low) / 3;
    Coordinates high = low;
    for (double& x : high) x += 1 / std::cbrt(count);
    const auto cubes = boxes(upload<Scalar>(low, 3), upload<Scalar>(high, 3));
    Matches<Scalar> found;
    Measurement measured = time(count, [&] {
      index_.rebuild(exec_, cubes, options_);
      index_.overlaps(exec_, self, found, {.backend = options_.backend, .workspace = &workspace_});
    });
    const auto cube = [&](std::int64_t i) {
      return shapes::box_between(row_of<Scalar>(low, i), row_of<Scalar>(high, i));
    };
    const auto offsets = host_copy(found.offsets);
    const auto indices = host_copy(found.indices);
    std::vector<int> expected;
    for (int i = 0; i < count; ++i) {
      if (shapes::touch(cube(0), cube(i))) expected.push_back(i);
    }
    if (!std::ranges::equal(expected, std::span(indices.data(), offsets(1))))
      throw std::runtime_error("query 0 differs from brute force");
    measured.counters["neighbors"] =
        static_cast<double>(offsets(count)) / static_cast<double>(count);
    return measured;
  }

 private:
  auto build_mesh() {
    const Mesh& mesh = scenes_.mesh.get();
    const auto given = triangles(upload<Scalar>(mesh.vertices, 3), upload<int>(mesh.corners, 3));
    index_.rebuild(exec_, given, options_);
    return given;
  }

  template <class Call>
  Measurement time(std::int64_t items, const Call& call) {
    call();
    return {.milliseconds = timer_(call),
            .items = static_cast<double>(items),
            .peak_bytes = watch_.peak()};
  }

  Measurement closest(const Coordinates& queries) {
    build_mesh();
    const auto points = upload<Scalar>(queries, 3);
    ClosestPoints<Scalar> nearest;
    Measurement measured = time(points.extent(0), [&] {
      index_.closest(exec_, points, nearest,
                     {.backend = options_.backend, .workspace = &workspace_});
    });
    check_least<Scalar>(scenes_.mesh.get(), shapes::Kind::triangles, nearest.indices,
                        [&](const auto& shape, int q) {
                          return nearest_in(shape, row_of<Scalar>(queries, q), {}).key;
                        });
    return measured;
  }

  MemoryWatch watch_;
  const Scenes& scenes_;
  Space exec_;
  Workspace workspace_;
  ShapeOptions options_;
  const Timer& timer_;
  ShapeIndex<Scalar> index_;
};

template <class Scalar>
void add_table(const Suite& suite, const std::string& table, const Scenes& scenes,
               std::int64_t points) {
  using Run = ShapeRun<Scalar>;
  const auto add = [&](const std::string& row, Measurement (Run::*measure)()) {
    for (const Backend backend : suite.backends()) {
      suite.add(table, row, to_string(backend),
                600.0 * sizeof(Scalar) * static_cast<double>(points), [=](const Timer& timer) {
                  Run run(scenes, backend, timer);
                  return (run.*measure)();
                });
    }
  };
  add("build", &Run::build);
  add("refit", &Run::refit);
  add("closest, " + count_name(points) + " far", &Run::closest_far);
  add("closest, " + count_name(points) + " near", &Run::closest_near);
  add("winding number, " + count_name(points) + " far", &Run::winding_number);
  add("first hit, " + count_name(10 * points) + " rays", &Run::first_hit);
  add("locate " + count_name(10 * points) + " points, with build", &Run::locate);
  add("overlaps of " + count_name(10 * points) + " cubes, with build", &Run::overlaps);
}

}  // namespace

void add_shape_cases(const Suite& suite, const std::optional<std::string>& mesh_file) {
  const std::int64_t points = suite.size(1000, million / 10, million);
  const std::int64_t fewest = suite.size(1, million, million);
  const auto side = static_cast<int>(suite.size(8, 32, 64));
  const Lazy<Mesh> mesh = lazy([=] { return surface(mesh_file, fewest); });
  const Lazy<Mesh> cells = lazy([=] { return jittered_tetrahedra(side); });
  const Scenes scenes{
      .mesh = mesh,
      .far = lazy([=] { return uniform_in_box_of(mesh.get(), points); }),
      .near = lazy([=] { return near_surface(mesh.get(), points); }),
      .origins = lazy([=] { return uniform_in_box_of(mesh.get(), 10 * points); }),
      .directions = lazy([=] { return uniform_directions(10 * points); }),
      .cells = cells,
      .in_cells = lazy([=] { return uniform_in_box_of(cells.get(), 10 * points); })};
  add_table<float>(suite, "shapes", scenes, points);
  add_table<double>(suite, "shapes double", scenes, points);
}

}  // namespace plesio::perf
