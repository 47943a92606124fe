#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <plesio/detail/list_state.hpp>
#include <plesio/detail/numeric.hpp>
#include <plesio/detail/owner.hpp>
#include <plesio/detail/row_loop.hpp>
#include <plesio/detail/subnormals.hpp>
#include <plesio/pair_options.hpp>

namespace plesio {

namespace detail::pairs {
template <class Scalar>
struct NearestImages;
}  // namespace detail::pairs

/// A NeighborList with the current positions, to copy into the caller's own kernels. Get one from
/// `NeighborList::view`. It is valid until the list is built again or destroyed.
template <class Scalar, class Accessor>
class NeighborListView {
 public:
  /// The stored entries of one particle. With a skin, some of them are out of reach.
  class Row {
   public:
    PLESIO_INLINE std::int32_t size() const { return size_; }

    /// The particle j of entry k.
    PLESIO_INLINE std::int32_t index(std::int32_t k) const {
      return view_.list_.rows.indices[entry(k)];
    }

    PLESIO_INLINE Pair<Scalar> pair(std::int32_t k) const {
      Pair<Scalar> found = measure(k);
      if (detail::may_be_flushed(found.squared_distance)) {
        Pair<Scalar> exact;  // Its address is taken, so `found` itself would leave the registers.
        detail::compute_unflushed(exact,
                                  [view = &view_, i = i_, k] { return view->row(i).measure(k); });
        found = exact;
      }
      return found;
    }

    /// The exact test, without the skin, for a pair of this row.
    PLESIO_INLINE bool in_reach(const Pair<Scalar>& pair) const {
      if (!detail::may_be_flushed(pair.squared_distance)) return reaches(pair);
      bool exact = false;
      detail::compute_unflushed(exact,
                                [view = &view_, pair] { return view->row(pair.i).reaches(pair); });
      return exact;
    }

   private:
    friend NeighborListView;
    friend detail::pairs::NearestImages<Scalar>;

    PLESIO_INLINE Row(const NeighborListView& view, std::int32_t i)
        : view_(view),
          start_(view.list_.rows.start(i)),
          i_(i),
          size_(view.list_.rows.counts[i]),
          structure_(view.list_.snapshot.structure_of(i)),
          own_size_(view.size_of(i)),
          from_(view.position(i)) {
      if (view.list_.rows.images != nullptr) wraps_ = wraps(i, from_);
    }

    PLESIO_INLINE Pair<Scalar> measure(std::int32_t k) const {
      const std::int32_t j = index(k);
      const Vector3<Scalar> to = view_.position(j);
      return view_.is_simple() ? measure_nearest(j, to) : measure_any(k, j, to);
    }

    /// Most pairs cross no face of the cell, and are told by their distance alone.
    PLESIO_INLINE Pair<Scalar> measure_nearest(std::int32_t j, const Vector3<Scalar>& to) const {
      const Vector3<Scalar> apart = detail::minus(to, from_);
      Pair<Scalar> pair = detail::pairs::pair_of(i_, j, Shift{}, apart);
      if (detail::is_at_most(pair.squared_distance, view_.surely_nearest_)) [[likely]] {
        pair.displacement = detail::plus(apart, view_.no_translation_);
        return pair;
      }
      return nearest_image(view_.lattice_, j, apart);
    }

    PLESIO_INLINE Pair<Scalar> nearest_image(const detail::Lattice<Scalar>& lattice, std::int32_t j,
                                             const Vector3<Scalar>& apart) const {
      const Vector3<Scalar> cells = detail::pairs::cells_back(lattice.fractional(apart));
      const auto whole = detail::vector_cast<std::int32_t>(cells);
      return detail::pairs::pair_of(i_, j, Shift{whole.x, whole.y, whole.z},
                                    detail::plus(apart, lattice.cartesian(cells)));
    }

    PLESIO_INLINE Pair<Scalar> measure_any(std::int32_t k, std::int32_t j,
                                           const Vector3<Scalar>& to) const {
      const Vector3<Scalar> apart = detail::minus(to, from_);
      if (!view_.is_periodic()) return detail::pairs::pair_of(i_, j, Shift{}, apart);

      const auto lattice = view_.cell(structure_).template as<Scalar>();
      const detail::pairs::Image* images = view_.list_.rows.images;
      if (images == nullptr) return nearest_image(lattice, j, apart);
      const Shift stored =
          view_.list_.snapshot.to_given(structure_, detail::pairs::shift_of(images[entry(k)]));
      const Shift shift = detail::plus(stored, detail::minus(wraps_, wraps(j, to)));
      return detail::pairs::pair_of(i_, j, shift, lattice.displacement(from_, to, shift));
    }

    PLESIO_INLINE bool reaches(const Pair<Scalar>& pair) const {
      if (!view_.has_sizes()) return detail::is_below(pair.squared_distance, view_.beyond_cutoff_);
      const Scalar reach = view_.list_.reach.between(own_size_, view_.size_of(pair.j));
      return detail::is_below(pair.squared_distance,
                              detail::pairs::first_beyond(reach, view_.list_.strict));
    }

    /// Calls `body` for each pair that `keeps`, where each is its nearest image.
    template <class Keeps, class Body>
    PLESIO_INLINE void for_each_nearest(const Keeps& keeps, const Body& body) const {
      const detail::pairs::Rows& rows = view_.list_.rows;
      detail::pairs::loop_over_row<Scalar>(
          {rows.indices + start_, rows.step, size_, i_},
          [&](std::int32_t j) { return view_.position(j); },
          [&](std::int32_t j, const Vector3<Scalar>& to) { return measure_nearest(j, to); }, keeps,
          body);
    }

    PLESIO_INLINE std::int64_t entry(std::int32_t k) const {
      return start_ + k * view_.list_.rows.step;
    }

    /// Stored images join wrapped positions, and the caller may have wrapped a particle since.
    PLESIO_INLINE Shift wraps(std::int32_t particle, const Vector3<Scalar>& now) const {
      const detail::pairs::Snapshot& then = view_.list_.snapshot;
      const auto moved = then.cells_moved(structure_, particle, detail::vector_cast<double>(now),
                                          view_.cell(structure_));
      return detail::plus(then.wraps[particle], then.jump(structure_, moved));
    }

    const NeighborListView& view_;
    std::int64_t start_;
    std::int32_t i_;
    std::int32_t size_;
    int structure_;
    Scalar own_size_;
    Vector3<Scalar> from_;
    Shift wraps_;
  };

  NeighborListView(const detail::pairs::CurrentList& list, const Accessor& positions,
                   std::shared_ptr<const void> radii = {})
      : list_(list), positions_(positions), radii_(std::move(radii)) {
    const detail::KeepSubnormals mode;
    lattice_ = list.lattice.as<Scalar>();
    // Adding -0 changes no number.
    const auto zero = detail::bit_cast<Scalar>(detail::Bits<Scalar>{1} << (8 * sizeof(Scalar) - 1));
    no_translation_ = is_periodic() ? lattice_.translation({}) : Vector3<Scalar>{zero, zero, zero};
    surely_nearest_ = is_periodic() ? detail::square(static_cast<Scalar>(list.surely_nearest))
                                    : detail::infinity<Scalar>;
    beyond_cutoff_ =
        detail::pairs::first_beyond(static_cast<Scalar>(list.reach.cutoff), list.strict);
  }

  PLESIO_INLINE std::int32_t rows() const { return list_.rows.count; }

  /// It refers to this view.
  PLESIO_INLINE Row row(std::int32_t i) const& { return Row(*this, i); }
  Row row(std::int32_t i) const&& = delete;

  /// Calls `body(pair, more...)` for each pair of row i that is in reach, in the stored order.
  template <class Body, class... More>
  PLESIO_INLINE void for_each_neighbor(std::int32_t i, const Body& body, More&... more) const {
    const detail::KeepSubnormals mode;
    const Row entries = row(i);
    const auto visit = [&](const Pair<Scalar>& pair) { body(pair, more...); };
    // A loop for the common case, so that it has no branch that a hand-written one would lack.
    if (is_simple() && !has_sizes()) {
      entries.for_each_nearest(
          [beyond = beyond_cutoff_](const Pair<Scalar>& pair) {
            return detail::is_below(pair.squared_distance, beyond);
          },
          visit);
    } else if (is_simple()) {
      entries.for_each_nearest([&](const Pair<Scalar>& pair) { return entries.reaches(pair); },
                               visit);
    } else {
      for (std::int32_t k = 0; k < entries.size(); ++k) {
        const std::int32_t j = entries.index(k);
        const Pair<Scalar> pair = entries.measure_any(k, j, position(j));
        if (entries.reaches(pair)) visit(pair);
      }
    }
  }

 private:
  friend detail::pairs::NearestImages<Scalar>;

  PLESIO_INLINE bool is_periodic() const { return list_.snapshot.wraps != nullptr; }

  PLESIO_INLINE bool has_sizes() const { return list_.snapshot.sizes != nullptr; }

  /// One cell, in which each pair is its nearest image.
  PLESIO_INLINE bool is_simple() const {
    return list_.snapshot.structures == 1 && list_.rows.images == nullptr;
  }

  PLESIO_INLINE detail::Lattice<double> cell(int structure) const {
    if (list_.snapshot.structures == 1) return list_.lattice;
    return list_.snapshot.lattices[structure];
  }

  PLESIO_INLINE Vector3<Scalar> position(std::int32_t i) const {
    return {positions_(i, 0), list_.dimensions > 1 ? positions_(i, 1) : Scalar{0},
            list_.dimensions > 2 ? positions_(i, 2) : Scalar{0}};
  }

  PLESIO_INLINE Scalar size_of(std::int32_t i) const {
    if (list_.radii == nullptr) return list_.snapshot.size<Scalar>(i);
    return static_cast<const Scalar*>(list_.radii)[i * list_.radius_stride];
  }

  detail::pairs::CurrentList list_;
  Accessor positions_;
  detail::Owner radii_;
  // From `list_`, in the positions' precision. The last two are squared.
  detail::Lattice<Scalar> lattice_;
  Vector3<Scalar> no_translation_;
  Scalar surely_nearest_ = 0;
  Scalar beyond_cutoff_ = 0;
};

}  // namespace plesio
