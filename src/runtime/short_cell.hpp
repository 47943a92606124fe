// Finds the shortest vectors of a cell's lattice, on a host or a device.
#pragma once

#include <plesio/detail/basis.hpp>
#include "runtime/cell.hpp"

namespace plesio::detail {

/// The same lattice in a basis that is close to rectangular.
struct ShortCell {
  /// How far a short vector may be from the exact sum of the given ones, in unit roundoffs.
  PLESIO_INLINE double vector_error(const CellGeometry& given, int k) const {
    double sum = 0;
    for (int a = 0; a < 3; ++a) {
      sum += std::fabs(static_cast<double>(basis.rows[k][a])) * length(given.lattice.vectors[a]);
    }
    return basis.is_skewed ? 3 * sum : 0;
  }

  CellGeometry geometry;
  Basis basis;
};

/// Greedy reduction, which in up to three dimensions ends at the shortest basis.
class BasisReduction {
 public:
  PLESIO_INLINE explicit BasisReduction(const CellGeometry& given)
      : given_(given), lattice_(given.lattice) {}

  /// A cell that would gain little keeps its vectors.
  PLESIO_INLINE ShortCell run() {
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      bool has_changed = false;
      for (int k = 0; k < 3; ++k) has_changed |= given_.is_periodic(k) && shorten(k);
      if (!has_changed) break;
    }
    if (!is_worthwhile()) return {given_, {}};
    ShortCell cell{{}, basis_};
    cell.basis.is_skewed = true;
    for (int k = 0; k < 3; ++k) {
      if (given_.is_periodic(k) && !cell.geometry.add_periodic(k, lattice_.vectors[k], 0)) {
        return {given_, {}};
      }
    }
    cell.geometry.finish();
    return cell;
  }

 private:
  static constexpr int most_sweeps = 256;
  static constexpr double largest_entry = 1 << 30;

  /// Subtracts the nearest multiple of each other vector, and then their sum or difference.
  PLESIO_INLINE bool shorten(int k) {
    const int p = (k + 1) % 3;
    const int q = (k + 2) % 3;
    bool has_changed = subtract(k, multiple(k, p), 0);
    has_changed |= subtract(k, 0, multiple(k, q));
    if (!given_.is_periodic(p) || !given_.is_periodic(q)) return has_changed;
    for (int signs = 0; signs < 4; ++signs) {
      has_changed |= subtract(k, signs % 2 == 0 ? 1 : -1, signs < 2 ? 1 : -1);
    }
    return has_changed;
  }

  PLESIO_INLINE double multiple(int k, int other) const {
    const Vector3<double>& v = lattice_.vectors[other];
    return given_.is_periodic(other) ? std::rint(dot(lattice_.vectors[k], v) / squared_norm(v)) : 0;
  }

  /// Takes multiples of the next two vectors off vector k, if that makes it clearly shorter.
  PLESIO_INLINE bool subtract(int k, double of_next, double of_last) {
    const int p = (k + 1) % 3;
    const int q = (k + 2) % 3;
    const Vector3<double>* v = lattice_.vectors;
    const Vector3<double> left = minus(v[k], plus(times(of_next, v[p]), times(of_last, v[q])));
    if (!(squared_norm(left) < product(squared_norm(v[k]), 1 - 0x1p-30))) return false;

    Basis next = basis_;
    const auto add = [](std::int32_t& entry, double change) {
      const bool fits = std::fabs(entry + change) <= largest_entry;
      if (fits) entry = static_cast<std::int32_t>(entry + change);
      return fits;
    };
    for (int a = 0; a < 3; ++a) {
      if (!add(next.rows[k][a], -of_next * next.rows[p][a] - of_last * next.rows[q][a]) ||
          !add(next.inverse[a][p], of_next * next.inverse[a][k]) ||
          !add(next.inverse[a][q], of_last * next.inverse[a][k])) {
        return false;
      }
    }
    basis_ = next;
    const std::int32_t* row = basis_.rows[k];
    lattice_.vectors[k] = given_.lattice.translation({row[0], row[1], row[2]});
    return true;
  }

  /// If the vectors have shrunk by half, or one was tilted across many cells.
  PLESIO_INLINE bool is_worthwhile() const {
    double shrinking = 1;
    for (int k = 0; k < 3; ++k) {
      if (!given_.is_periodic(k)) continue;
      shrinking *= squared_norm(given_.lattice.vectors[k]) / squared_norm(lattice_.vectors[k]);
      for (const std::int32_t entry : basis_.rows[k]) {
        if (entry > 8 || entry < -8) return true;
      }
    }
    return shrinking > 4;
  }

  const CellGeometry& given_;
  Lattice<double> lattice_;
  Basis basis_;
};

PLESIO_INLINE ShortCell shorten(const CellGeometry& cell) {
  return BasisReduction(cell).run();
}

}  // namespace plesio::detail
