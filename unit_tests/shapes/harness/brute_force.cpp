// It shares the formulas for one shape with the library. python/test_shapes_exact.py holds those
// against rational arithmetic.
#include <algorithm>
#include <cmath>
#include <tuple>

#include <plesio/detail/shapes/proximity.hpp>
#include <plesio/detail/shapes/ray.hpp>
#include "shapes/harness/scene.hpp"

namespace plesio::test::shapes {

namespace {

using namespace detail::shapes;

template <class Scalar>
class BruteForce {
  using Vector = Vector3<Scalar>;

 public:
  explicit BruteForce(const Scene& scene)
      : scene_(scene), shapes_(shapes_of(scene.shapes)), corners_(corners_of(scene.shapes.kind)) {
    for (int axis = 0; axis < 3; ++axis) {
      if (scene.cell.periodic.at(axis))
        lattice_.vectors[axis] = row_of(scene.cell.vectors.at(axis).data(), 3);
    }
  }

  Answers answer() {
    std::vector<Shape<Scalar>> points;
    for (const char* list : {"all hits", "points", "probes", "others", "half"})
      answers_[list].offsets = {0};
    answers_["closest"] = answers_["locate"] = answers_["first hit"] = answers_["any hit"] = {};
    for (int q = 0; q < scene_.queries(); ++q) {
      const Vector p = row_of(scene_.points, q);
      points.push_back(Shape<Scalar>::point(p));
      add_closest(p);
      add_location(p);
      add_hits(Ray<Scalar>::of(p, row_of(scene_.directions, q), scene_.t_min, scene_.t_max));
    }
    add_overlaps("points", points);
    add_overlaps("probes", shapes_of(scene_.probes));
    if (scene_.overlaps_itself) {
      add_overlaps("others", shapes_);
      add_overlaps("half", shapes_);
    }
    return answers_;
  }

 private:
  static Vector row_of(const double* row, int dimensions) {
    return by_axis([&](int c) { return c < dimensions ? static_cast<Scalar>(row[c]) : 0; });
  }

  Vector row_of(const Numbers& rows, int row) const {
    return row_of(&rows[row * scene_.dimensions], scene_.dimensions);
  }

  std::vector<Shape<Scalar>> shapes_of(const Set& set) const {
    std::vector<Shape<Scalar>> all;
    const int corners = corners_of(set.kind);
    for (int i = 0; i < set.count(scene_.dimensions); ++i) {
      const auto at = [&](int k) {
        return row_of(set.first,
                      corners == 0 ? i : set.corners[i * corners + (k < corners ? k : 0)]);
      };
      all.push_back(set.kind == Kind::boxes ? Shape<Scalar>::box(at(0), row_of(set.second, i))
                    : set.kind == Kind::spheres
                        ? Shape<Scalar>::sphere(at(0), static_cast<Scalar>(set.second[i]))
                        : Shape<Scalar>{set.kind, {at(0), at(1), at(2), at(3)}});
    }
    return all;
  }

  /// Calls `body(index, shift, offset)` in order, for all images that may be near `p`.
  template <class Body>
  void each_image(const Vector& p, const Body& body) const {
    const Cell& cell = scene_.cell;
    for (int i = 0; i < std::ssize(shapes_); ++i) {
      if (!cell.is_periodic()) {
        body(i, Shift{}, Vector{});
        continue;
      }
      const Vector apart = detail::minus(p, shapes_[i].at[0]);
      const double side = cell.vectors[0][0];
      const double tilt = cell.vectors[2][1] / side;
      const auto around = [&](int axis, double distance, const auto& step) {
        if (!cell.periodic.at(axis)) return step(0);
        for (int k = -2; k <= 2; ++k) step(static_cast<int>(std::lround(distance / side)) + k);
      };
      std::vector<std::tuple<int, int, int>> shifts;
      around(2, apart.z, [&](int z) {
        around(1, apart.y - z * tilt * side, [&](int y) {
          around(0, apart.x - y * tilt * side,
                 [&](int x) { shifts.emplace_back(x - scene_.shear * y, y, z); });
        });
      });
      std::ranges::sort(shifts);
      for (const auto& [x, y, z] : shifts) body(i, Shift{x, y, z}, lattice_.translation({x, y, z}));
    }
  }

  void add(Rows& rows, int index, const Shift& shift, const Scalar* weights) const {
    rows.indices.push_back(index);
    if (scene_.cell.is_periodic()) rows.shifts.push_back(shift);
    if (weights != nullptr) rows.weights.insert(rows.weights.end(), weights, weights + corners_);
  }

  void add_closest(const Vector& p) {
    Nearest<Scalar> best{detail::infinity<Scalar>, {}};
    Vector point{NAN, NAN, NAN};
    std::pair<int, Shift> found{-1, {}};
    const auto radius = static_cast<Scalar>(scene_.max_radius);
    if (can_answer(p)) {
      each_image(p, [&](int i, const Shift& shift, const Vector& offset) {
        const Nearest<Scalar> own = nearest_in(shapes_[i], p, offset);
        if (own.key >= best.key || own.key > radius * radius) return;
        best = own;
        found = {i, shift};
        point = nearest_point(shapes_[i], own, p, offset);
      });
    }
    Rows& rows = answers_["closest"];
    add(rows, found.first, found.second, best.weights);
    rows.keys.push_back(best.key);
    for (int c = 0; c < scene_.dimensions; ++c) rows.points.push_back(point[c]);
  }

  void add_location(const Vector& p) {
    Nearest<Scalar> place{};
    std::pair<int, Shift> found{-1, {}};
    if (can_answer(p)) {
      each_image(p, [&](int i, const Shift& shift, const Vector& offset) {
        if (found.first >= 0) return;
        const bool is_inside = corners_ == 0 ? overlap(Shape<Scalar>::point(p), shapes_[i], offset)
                                             : locate_in(shapes_[i], p).key == 0;
        if (is_inside) found = {i, shift};
        if (is_inside && corners_ != 0) place = locate_in(shapes_[i], p);
      });
    }
    add(answers_["locate"], found.first, found.second, place.weights);
  }

  void add_hits(const Ray<Scalar>& ray) {
    if (scene_.cell.is_periodic()) return;
    std::vector<std::pair<Hit<Scalar>, int>> hits;
    for (int i = 0; i < std::ssize(shapes_) && ray.can_hit(); ++i) {
      if (const Hit<Scalar> hit = hit_on(shapes_[i], ray); std::isfinite(hit.t))
        hits.emplace_back(hit, i);
    }
    std::ranges::stable_sort(hits, {}, [](const auto& hit) { return hit.first.t; });
    const auto write = [&](Rows& rows, const Hit<Scalar>& hit, int index) {
      add(rows, index, {}, hit.weights);
      rows.keys.push_back(hit.t);
    };
    write(answers_["first hit"], hits.empty() ? Hit<Scalar>{} : hits[0].first,
          hits.empty() ? -1 : hits[0].second);
    answers_["any hit"].indices.push_back(hits.empty() ? 0 : 1);

    Rows& all = answers_["all hits"];
    for (auto own = hits.begin(); own != hits.end(); ++own) {
      const auto is_same_hit = [&](const auto& earlier) {
        return are_one_hit(shapes_[own->second], own->first.shared, shapes_[earlier.second],
                           earlier.first.shared);
      };
      if (corners_ > scene_.dimensions || std::none_of(hits.begin(), own, is_same_hit))
        write(all, own->first, own->second);
    }
    all.offsets.push_back(std::ssize(all.indices));
  }

  void add_overlaps(const std::string& name, const std::vector<Shape<Scalar>>& queries) {
    Rows& rows = answers_[name];
    for (int q = 0; q < std::ssize(queries); ++q) {
      if (can_answer(queries[q].at[0])) {
        each_image(queries[q].at[0], [&](int i, const Shift& shift, const Vector& offset) {
          const auto order = std::tuple(i, shift.x, shift.y, shift.z) <=> std::tuple(q, 0, 0, 0);
          if ((name == "others" && order == 0) || (name == "half" && order <= 0)) return;
          if (overlap(queries[q], shapes_[i], offset)) add(rows, i, shift, nullptr);
        });
      }
      rows.offsets.push_back(std::ssize(rows.indices));
    }
  }

  const Scene& scene_;
  std::vector<Shape<Scalar>> shapes_;
  int corners_;
  detail::Lattice<Scalar> lattice_;
  Answers answers_;
};

}  // namespace

Answers brute_force(const Scene& scene) {
  return scene.is_double ? BruteForce<double>(scene).answer() : BruteForce<float>(scene).answer();
}

}  // namespace plesio::test::shapes
