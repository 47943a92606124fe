// The vectors along which a search steps from image to image: the caller's, or shorter ones.
#pragma once

#include <algorithm>

#include <plesio/detail/search/periodicity.hpp>
#include "runtime/errors.hpp"
#include "runtime/short_cell.hpp"

namespace plesio::detail {

class SearchCell {
 public:
  /// Open space.
  SearchCell() = default;

  /// With the shortest vectors. Throws Error if rounding could swamp the contract's displacements.
  SearchCell(const char* call, const CellGeometry& given, Element precision)
      : given_(given), steps_(shorten(given)), precision_(precision) {
    if (relative_slack() <= 0.25) return;
    fail(call, "the cell is so skewed that rounding would swamp its displacements: its vectors ",
         "are some ", skew(), " times as long as it is thick; give shorter vectors of the same ",
         "lattice", precision == Element::float32 ? ", or points in double" : "");
  }

  bool is_periodic() const { return given_.periodic_axes != 0; }
  bool is_skewed() const { return steps_.basis.is_skewed; }
  const CellGeometry& steps() const { return steps_.geometry; }

  SearchCell with_given_vectors() const {
    SearchCell same = *this;
    same.steps_ = {given_, {}};
    return same;
  }

  /// Points tend to fill the caller's cell, and need no wrapping into that. It serves better as
  /// long as it is several of their spacings thick, so that most queries reach few images.
  SearchCell suited_to(const CloudShape& points) const {
    if (!is_skewed() || skew() > 48 || given_.periodic_axes != points.dimensions) return *this;
    double enough = points.count;
    for (int k = 0; k < given_.periodic_axes; ++k) enough *= 4 * given_.triangle[k][k] / thinnest();
    return points.rows >= enough ? with_given_vectors() : *this;
  }

  /// It still lacks its window.
  template <class Scalar>
  Periodicity<Scalar> periodicity() const {
    const CellGeometry& cell = steps();
    Periodicity<Scalar> made{.lattice = given_.lattice.as<Scalar>(),
                             .steps = cell.lattice.as<Scalar>(),
                             .basis = steps_.basis,
                             .relative_slack = relative_slack()};
    if (is_skewed()) made.longest_reach = 4 * Periodicity<Scalar>::farthest_cell * thinnest();
    const Vector3<double>* given = given_.lattice.vectors;
    made.given_lengths = {length(given[0]), length(given[1]), length(given[2])};
    const double roundoffs = epsilon_of(Element::float64) / epsilon_of(precision_);
    for (int axis = 0; axis < 3; ++axis) {
      const bool repeats = cell.is_periodic(axis);
      made.directions[axis] =
          repeats ? cell.lattice.inverse[axis] : cell.frame[cell.frame_axis(axis)];
      made.widths[axis] = cell.widths[axis];
      made.cells_per_length[axis] = repeats ? 1 / cell.widths[axis] : 0;
      made.lengths[axis] =
          length(cell.lattice.vectors[axis]) + roundoffs * steps_.vector_error(given_, axis);
    }
    return made;
  }

 private:
  double thinnest() const { return std::ranges::min(given_.widths); }

  /// The terms of a shift's translation add up to at most this many times its length.
  double skew() const {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (given_.is_periodic(axis))
        sum += length(given_.lattice.vectors[axis]) / given_.widths[axis];
    }
    return sum;
  }

  /// Each term rounds four times, in the contract and in a step. In double, the short vectors
  /// themselves are no more exact than that.
  double relative_slack() const {
    return std::max(0x1p-18, skew() * (precision_ == Element::float32 ? 0x1p-20 : 0x1p-47));
  }

  CellGeometry given_;
  ShortCell steps_;
  Element precision_ = Element::float64;
};

}  // namespace plesio::detail
