#include "pairs/harness/reference.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace plesio::test {
namespace {

using Integers = std::array<int, 3>;

double dot(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// Vectors whose product with a displacement is its number of cells along each periodic axis: the
/// inverse Gram matrix, by cofactors, times the cell.
std::array<Triple, 3> reciprocal(const Cell& cell) {
  double gram[3][3];
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) {
      const bool both = cell.periodic[a] && cell.periodic[b];
      gram[a][b] = both ? dot(cell.vectors[a], cell.vectors[b]) : static_cast<double>(a == b);
    }
  }
  const auto cofactor = [&](int a, int b) {
    return gram[(a + 1) % 3][(b + 1) % 3] * gram[(a + 2) % 3][(b + 2) % 3] -
           gram[(a + 1) % 3][(b + 2) % 3] * gram[(a + 2) % 3][(b + 1) % 3];
  };
  double determinant = 0;
  for (int b = 0; b < 3; ++b) determinant += gram[0][b] * cofactor(0, b);
  std::array<Triple, 3> rows = {};
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) {
      if (!cell.periodic[a] || !cell.periodic[b]) continue;
      for (int c = 0; c < 3; ++c) rows[a][c] += cofactor(a, b) / determinant * cell.vectors[b][c];
    }
  }
  return rows;
}

template <class Scalar>
class BruteForce {
 public:
  BruteForce(const Scene& scene, const PairOptions& options) : scene_(scene), options_(options) {
    for (std::size_t k = 0; k < scene.excluded.size(); ++k) {
      const auto [i, j] = scene.excluded[k];
      const Integers s = scene.excluded_shifts.empty() ? Integers{} : scene.excluded_shifts[k];
      excluded_.insert({{i, j, s}, {j, i, {-s[0], -s[1], -s[2]}}});
    }
  }

  std::vector<Found> run() && {
    if (scene_.cells.empty()) search(scene_.cell, 0, scene_.size());
    for (std::size_t s = 0; s < scene_.cells.size(); ++s) {
      search(scene_.cells[s], static_cast<int>(scene_.offsets[s]),
             static_cast<int>(scene_.offsets[s + 1]));
    }
    return std::move(found_);
  }

 private:
  int owned() const { return static_cast<int>(scene_.owned.value_or(scene_.size())); }

  Scalar reach(int i, int j) const {
    if (options_.radii != Radii::none) {
      const auto a = static_cast<Scalar>(scene_.radii[i]);
      const auto b = static_cast<Scalar>(scene_.radii[j]);
      if (options_.radii == Radii::own) return a;
      return options_.radii == Radii::sum ? a + b : std::max(a, b);
    }
    if (options_.type_cutoffs.empty()) return static_cast<Scalar>(options_.cutoff);
    return static_cast<Scalar>(options_.type_cutoffs[scene_.types[i]][scene_.types[j]]);
  }

  Scalar reach_with_skin(int i, int j) const {
    const Scalar plain = reach(i, j) + static_cast<Scalar>(options_.skin);
    return plain + static_cast<Scalar>(options_.relative_skin) * std::max(reach(i, j), reach(j, i));
  }

  void search(const Cell& cell, int begin, int end) {
    const std::array<Triple, 3> rates = reciprocal(cell);
    Triple densities;
    for (int a = 0; a < 3; ++a) densities[a] = std::sqrt(dot(rates[a], rates[a]));
    const RowRange rows = scene_.rows.value_or(RowRange{0, owned()});
    for (int i = std::max(begin, static_cast<int>(rows.begin)); i < end && i < rows.end; ++i) {
      for (int j = begin; j < end; ++j) {
        const Scalar limit = reach_with_skin(i, j);
        Triple apart = {};
        for (int c = 0; c < scene_.dimensions; ++c) {
          apart[c] = static_cast<Scalar>(scene_.positions[j][c]) -
                     static_cast<Scalar>(scene_.positions[i][c]);
        }
        Integers low = {}, high = {}, s;
        for (int a = 0; a < 3; ++a) {
          if (!cell.periodic[a]) continue;
          const double center = -dot(apart, rates[a]);
          const double spread = limit * densities[a] + 0.1;
          low[a] = static_cast<int>(std::ceil(center - spread));
          high[a] = static_cast<int>(std::floor(center + spread));
        }
        for (s[0] = low[0]; s[0] <= high[0]; ++s[0]) {
          for (s[1] = low[1]; s[1] <= high[1]; ++s[1]) {
            for (s[2] = low[2]; s[2] <= high[2]; ++s[2]) consider(cell, {i, j, s}, apart, limit);
          }
        }
      }
    }
  }

  void consider(const Cell& cell, Found pair, const Triple& apart, Scalar limit) {
    Scalar d[3];
    for (int c = 0; c < 3; ++c) {
      const auto term = [&](int a) {
        return pair.shift[a] == 0
                   ? Scalar{0}
                   : static_cast<Scalar>(pair.shift[a]) * static_cast<Scalar>(cell.vectors[a][c]);
      };
      d[c] = static_cast<Scalar>(apart[c]) + ((term(0) + term(1)) + term(2));
      pair.displacement[c] = d[c];
    }
    const Scalar squared = (d[0] * d[0] + d[1] * d[1]) + d[2] * d[2];
    pair.squared_distance = squared;
    const bool strict = options_.strict && options_.skin == 0 && options_.relative_skin == 0;
    if ((strict ? squared < limit * limit : squared <= limit * limit) && is_kept(pair)) {
      found_.push_back(pair);
    }
  }

  bool is_kept(const Found& pair) const {
    const int i = pair.i;
    const int j = pair.j;
    if (i == j && pair.shift == Integers{}) return false;
    if (excluded_.contains({i, j, scene_.excluded_shifts.empty() ? Integers{} : pair.shift}))
      return false;
    const std::vector<int>& molecules = scene_.molecules;
    if (!molecules.empty() && molecules[i] >= 0 && molecules[i] == molecules[j]) return false;
    if (!options_.half) return true;
    if (i == j) return pair.shift > Integers{};
    if (j < owned() || !options_.newton) return i < j;
    const std::int64_t a = scene_.ids[i];
    const std::int64_t b = scene_.ids[j];
    if (a == b) return pair.displacement >= Triple{};
    return (a + b) % 2 != 0 ? a < b : a > b;
  }

  const Scene& scene_;
  const PairOptions& options_;
  std::set<std::tuple<int, int, Integers>> excluded_;
  std::vector<Found> found_;
};

}  // namespace

std::vector<Found> reference_pairs(const Scene& scene, const PairOptions& options) {
  return scene.is_double ? BruteForce<double>(scene, options).run()
                         : BruteForce<float>(scene, options).run();
}

}  // namespace plesio::test
