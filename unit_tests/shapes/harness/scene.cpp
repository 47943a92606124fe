#include "shapes/harness/scene.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>

#include "support/random.hpp"

namespace plesio::test::shapes {

namespace {

using detail::shapes::corners_of;

/// A coarse lattice makes ties, shared corners and degenerate shapes common.
enum class Style { small, lattice, slivers, few_huge };

class Maker {
 public:
  explicit Maker(std::uint64_t seed) : random_(seed) {}

  Scene make() {
    const auto kind = static_cast<Kind>(random_.below(5));
    scene_.is_double = random_.one_in(2);
    scene_.dimensions = dimensions_for(kind);
    style_ = static_cast<Style>(random_.below(4));
    scale_ = random_.pick({1.0, 1.0, 0x1p-30, 0x1p40});
    if (scene_.is_double && random_.one_in(8)) scale_ = random_.pick({0x1p-460, 0x1p400});
    origin_ = random_.one_in(3) ? random_.pick({1000.0, 65536.0}) : 0;
    const bool is_periodic = corners_of(kind) == 0 && random_.one_in(3);
    if (is_periodic) choose_cell();

    const bool is_large = !is_periodic && style_ != Style::lattice && random_.one_in(5);
    scene_.shapes = make_set(kind, is_large ? 1100 : random_.pick({0, 1, 32, 33, 100}));
    scene_.overlaps_itself = !is_large || corners_of(kind) == 0;
    const int queries = is_periodic ? 20 : random_.pick({1, 40, 40, is_large ? 40 : 300});
    for (int q = 0; q < queries; ++q) add_query();
    const int probe_kinds = is_periodic || scene_.dimensions == 1 ? 2 : scene_.dimensions + 2;
    scene_.probes = make_set(static_cast<Kind>(random_.below(probe_kinds)), queries);
    if (random_.one_in(3)) scene_.t_min = 0.25;
    if (random_.one_in(3)) scene_.t_max = 1;
    if (random_.one_in(3)) scene_.max_radius = 0.125 * scale_;
    return scene_;
  }

 private:
  int dimensions_for(Kind kind) {
    if (kind == Kind::tetrahedra) return 3;
    return random_.pick({corners_of(kind) == 0 ? 1 : 2, 2, 3, 3});
  }

  void choose_cell() {
    origin_ = std::min(origin_, 1000.0);
    const int dimensions = scene_.dimensions;
    const double tilt = dimensions > 1 && random_.one_in(2) ? 0.125 : 0;
    scene_.shear = dimensions > 1 && random_.one_in(3) ? 7 : 0;
    const double side = random_.pick({0.5, 1.0}) * scale_;
    scene_.cell = Cell::triclinic({side, 0, 0}, {(tilt + scene_.shear) * side, side, 0},
                                  {0, tilt * side, side},
                                  {true, dimensions > 1, dimensions > 2 && !random_.one_in(3)});
  }

  double rounded(double x) const { return scene_.is_double ? x : static_cast<float>(x); }
  double placed(double x) const { return rounded((origin_ + x) * scale_); }
  double unit() {
    return style_ == Style::lattice ? static_cast<double>(random_.below(9)) / 8 : random_.uniform();
  }

  Set make_set(Kind kind, int count) {
    Set set{.kind = kind};
    for (int i = 0; i < count; ++i) {
      const bool is_huge =
          style_ == Style::few_huge && random_.one_in(40) && !scene_.cell.is_periodic();
      const double size = is_huge                                                ? 50
                          : style_ == Style::lattice || style_ == Style::slivers ? 0.25
                                                                                 : 0.06;
      const double center[3] = {unit(), unit(), unit()};
      const double along[3] = {unit() - 0.5, unit() - 0.5, unit() - 0.5};
      if (kind == Kind::spheres) set.second.push_back(rounded(size * unit() * scale_ / 2));
      for (int corner = 0; corner < std::max(corners_of(kind), 1); ++corner) {
        const double step = unit();
        for (int c = 0; c < scene_.dimensions; ++c) {
          const double offset = style_ == Style::slivers ? size * step * along[c] + 1e-6 * unit()
                                : style_ == Style::lattice
                                    ? static_cast<double>(random_.below(3)) / 8
                                    : size * (unit() - 0.5);
          set.first.push_back(
              placed(center[c] + (kind == Kind::boxes ? -std::abs(offset) : offset)));
          if (kind == Kind::boxes) set.second.push_back(placed(center[c]));
        }
        if (corners_of(kind) != 0) set.corners.push_back(i * corners_of(kind) + corner);
      }
    }
    return set;
  }

  /// At a vertex, between some that follow one another, or anywhere.
  Numbers make_point() {
    const int dimensions = scene_.dimensions;
    const auto vertices = std::ssize(scene_.shapes.first) / dimensions;
    const int mixed = vertices == 0 || random_.one_in(2) ? 0 : random_.pick({1, 2, 3, 4});
    const auto first = mixed == 0 ? 0 : random_.below(vertices);
    const double spread = random_.one_in(8) && !scene_.cell.is_periodic() ? 64 : 1;
    Numbers point(dimensions);
    for (int c = 0; c < dimensions; ++c) {
      for (int i = 0; i < mixed; ++i)
        point[c] += scene_.shapes.first[(first + i) % vertices * dimensions + c];
      point[c] = mixed == 0 ? placed(spread * unit()) : rounded(point[c] / mixed);
    }
    return point;
  }

  void add_query() {
    const Numbers point = make_point();
    const Numbers target = make_point();
    const auto only = random_.one_in(4) ? random_.below(scene_.dimensions) : -1;
    for (int c = 0; c < scene_.dimensions; ++c) {
      scene_.points.push_back(random_.one_in(200) ? NAN : point[c]);
      scene_.directions.push_back(only < 0 || only == c ? rounded(target[c] - point[c]) : 0);
    }
  }

  Random random_;
  Scene scene_;
  Style style_ = Style::small;
  double scale_ = 1;
  double origin_ = 0;
};

std::ostream& operator<<(std::ostream& out, const Shift& shift) {
  return out << shift.x << ',' << shift.y << ',' << shift.z;
}

template <class T>
void compare(std::ostream& out, const std::string& name, const std::vector<T>& found,
             const std::vector<T>& expected) {
  const auto is_same = [](const T& a, const T& b) {
    if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
             (std::isnan(a) && std::isnan(b));
    } else {
      return a == b;
    }
  };
  const auto [own, other] = std::ranges::mismatch(found, expected, is_same);
  if (own == found.end() && other == expected.end()) return;
  out << name << " differ at " << own - found.begin() << " of " << found.size() << " and "
      << expected.size();
  if (own != found.end() && other != expected.end()) out << ": " << *own << " is not " << *other;
  out << '\n';
}

}  // namespace

int Set::count(int dimensions) const {
  return static_cast<int>(corners_of(kind) == 0 ? first.size() / dimensions
                                                : corners.size() / corners_of(kind));
}

Scene random_scene(std::uint64_t seed) {
  return Maker(seed).make();
}

std::string first_difference(const Answers& found, const Answers& expected) {
  std::ostringstream out;
  out.precision(17);
  for (const auto& [call, rows] : found) {
    const Rows& other = expected.at(call);
    compare(out, call + ": offsets", rows.offsets, other.offsets);
    compare(out, call + ": indices", rows.indices, other.indices);
    compare(out, call + ": shifts", rows.shifts, other.shifts);
    compare(out, call + ": keys", rows.keys, other.keys);
    compare(out, call + ": points", rows.points, other.points);
    compare(out, call + ": weights", rows.weights, other.weights);
    if (out.tellp() > 0) break;
  }
  return out.str();
}

}  // namespace plesio::test::shapes
