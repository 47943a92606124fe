#include <algorithm>
#include <tuple>

#include "shapes/harness/sets.hpp"

namespace plesio::test::shapes {

namespace {

using detail::shapes::corners_of;

template <class Scalar>
struct Record {
  ClosestPoint<Scalar> closest;
  Location<Scalar> location;
  RayHit<Scalar> hit;
};

/// Lists matches in the order in which they come.
template <class Scalar>
struct Recorder {
  KOKKOS_FUNCTION void operator()(const Match<Scalar>& match) const {
    const std::int64_t place = next(match.query)++;
    if (place < static_cast<std::int64_t>(matches.size())) matches(place) = match;
  }

  RowMajor<std::int64_t*> next;
  RowMajor<Match<Scalar>*> matches;
};

template <class Scalar>
struct AskView {
  KOKKOS_FUNCTION Vector3<Scalar> row_of(const RowMajor<Scalar**>& rows, int q) const {
    return {rows(q, 0), rows.extent(1) > 1 ? rows(q, 1) : 0, rows.extent(1) > 2 ? rows(q, 2) : 0};
  }

  KOKKOS_FUNCTION void operator()(int q) const {
    const Vector3<Scalar> p = row_of(points, q);
    records(q).closest = view.closest(p, max_radius);
    records(q).location = view.locate(p);
    if (casts) records(q).hit = view.cast(p, row_of(directions, q), t_min, t_max);
    view.for_each_match(p, [&](Match<Scalar> match) {
      match.query = q;
      recorder(match);
    });
  }

  ShapeIndexView<Scalar> view;
  RowMajor<Scalar**> points;
  RowMajor<Scalar**> directions;
  double max_radius;
  double t_min;
  double t_max;
  bool casts;
  RowMajor<Record<Scalar>*> records;
  Recorder<Scalar> recorder;
};

template <class Scalar>
class Runner {
 public:
  Runner(const Scene& scene, Backend backend)
      : scene_(scene),
        backend_(backend),
        points_(view_of<Scalar>(scene.points, scene.dimensions)),
        directions_(view_of<Scalar>(scene.directions, scene.dimensions)) {}

  Answers answer(Way way) {
    if (way == Way::refitted) {
      Set others = scene_.shapes;
      std::ranges::reverse(others.corners);
      if (others.kind == Kind::boxes) others.first = others.second;
      if (others.kind == Kind::spheres) std::ranges::reverse(others.first);
      with_set(others, [&](const auto& shapes) {
        index_.rebuild(exec_, shapes, scene_.cell, {backend_, optional_workspace_});
      });
      with_set(scene_.shapes, [&](const auto& shapes) {
        index_.refit(exec_, shapes, {backend_, workspace_});
      });
    } else {
      with_set(scene_.shapes, [&](const auto& shapes) {
        index_.rebuild(exec_, shapes, scene_.cell, {backend_, optional_workspace_});
      });
    }
    way == Way::in_kernels ? ask_in_kernels() : ask_index();
    return answers_;
  }

 private:
  template <class Body>
  void with_set(const Set& set, const Body& body) const {
    with_shapes<Scalar>(set, scene_.dimensions, body);
  }

  OverlapOptions overlap_options(OverlapOptions options = {}) const {
    options.backend = backend_;
    options.workspace = optional_workspace_;
    return options;
  }

  Rows cast(Hits hits) {
    const auto found = index_.cast(exec_, points_, directions_,
                                   {scene_.t_min, scene_.t_max, hits, backend_, workspace_});
    return {.offsets = to_vector(found.offsets),
            .indices = to_vector(found.indices),
            .keys = to_vector_of<double>(found.t),
            .weights = to_vector_of<double>(found.weights)};
  }

  void ask_index() {
    answers_["closest"] =
        to_rows(index_.closest(exec_, points_, {scene_.max_radius, backend_, optional_workspace_}));
    answers_["locate"] = to_rows(index_.locate(exec_, points_, {backend_, workspace_}));
    if (!scene_.cell.is_periodic()) {
      answers_["first hit"] = cast(Hits::first);
      answers_["all hits"] = cast(Hits::all);
      for (const int index : cast(Hits::any).indices)
        answers_["any hit"].indices.push_back(index < 0 ? 0 : 1);
    }
    answers_["points"] = to_rows(index_.overlaps(exec_, points_, overlap_options()));
    with_set(scene_.probes, [&](const auto& probes) {
      answers_["probes"] = to_rows(index_.overlaps(exec_, probes, overlap_options()));
    });
    if (!scene_.overlaps_itself) return;
    answers_["others"] =
        to_rows(index_.overlaps(exec_, self, overlap_options({.exclude_self = true})));
    answers_["half"] = to_rows(index_.overlaps(exec_, self, overlap_options({.half = true})));
  }

  /// The matches that `visit(recorder)` hands over, unsorted.
  template <class Visit>
  std::pair<std::vector<std::int64_t>, std::vector<Match<Scalar>>> record(
      const Visit& visit) const {
    std::vector<std::int64_t> offsets(scene_.queries() + 1);
    Recorder<Scalar> recorder{to_view<std::int64_t*>(offsets, offsets.size())};
    visit(recorder);
    const std::vector<std::int64_t> counts = to_vector(recorder.next);
    for (int q = 0; q < scene_.queries(); ++q) offsets[q + 1] = offsets[q] + counts[q];
    assign(recorder.next, offsets);
    recorder.matches = blank_view<Match<Scalar>*>(offsets.back());
    visit(recorder);
    return {offsets, to_vector(recorder.matches)};
  }

  void add(Rows& rows, int index, const Shift& shift, const Scalar* weights) const {
    rows.indices.push_back(index);
    if (scene_.cell.is_periodic()) rows.shifts.push_back(shift);
    if (weights != nullptr)
      rows.weights.insert(rows.weights.end(), weights, weights + corners_of(scene_.shapes.kind));
  }

  void ask_in_kernels() {
    const auto records = blank_view<Record<Scalar>*>(scene_.queries());
    const bool casts = !scene_.cell.is_periodic();
    auto [offsets, matches] = record([&](const Recorder<Scalar>& recorder) {
      index_.for_each_match(exec_, points_, recorder, overlap_options());
    });
    const auto from_view = record([&](const Recorder<Scalar>& recorder) {
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(exec_, 0, scene_.queries()),
                           AskView<Scalar>{index_.view(), points_, directions_, scene_.max_radius,
                                           scene_.t_min, scene_.t_max, casts, records, recorder});
    });
    const auto id = [](const Match<Scalar>& match) {
      return std::tuple(match.query, match.index, match.shift.x, match.shift.y, match.shift.z);
    };
    if (!std::ranges::equal(matches, from_view.second, {}, id, id))
      throw Error("the view's matches differ, or their order");
    std::ranges::sort(matches, {}, id);
    answers_["points"].offsets = offsets;
    for (const Match<Scalar>& match : matches)
      add(answers_["points"], match.index, match.shift, nullptr);

    const detail::KeepSubnormals mode;  // For widening, in a program with fast math.
    for (const auto& [closest, location, hit] : to_vector(records)) {
      add(answers_["closest"], closest.index, closest.shift, closest.weights);
      answers_["closest"].keys.push_back(closest.squared_distance);
      for (int c = 0; c < scene_.dimensions; ++c)
        answers_["closest"].points.push_back(closest.point[c]);
      add(answers_["locate"], location.index, location.shift, location.weights);
      if (!casts) continue;
      add(answers_["first hit"], hit.index, {}, hit.weights);
      answers_["first hit"].keys.push_back(hit.t);
    }
  }

  const Scene& scene_;
  Backend backend_;
  Space exec_;
  RowMajor<Scalar**> points_;
  RowMajor<Scalar**> directions_;
  Workspace own_workspace_;
  Workspace* workspace_ = shared_workspace_or(&own_workspace_);
  Workspace* optional_workspace_ = shared_workspace_or(nullptr);
  ShapeIndex<Scalar> index_;
  Answers answers_;
};

}  // namespace

Answers search(const Scene& scene, Backend backend, Way way) {
  return scene.is_double ? Runner<double>(scene, backend).answer(way)
                         : Runner<float>(scene, backend).answer(way);
}

}  // namespace plesio::test::shapes
