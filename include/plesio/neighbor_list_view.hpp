#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <plesio/detail/list_state.hpp>
#include <plesio/detail/owner.hpp>
#include <plesio/detail/subnormals.hpp>
#include <plesio/pair_options.hpp>

namespace plesio {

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

    PLESIO_INLINE Row(const NeighborListView& view, std::int32_t i)
        : view_(view),
          start_(view.list_.rows.start(i)),
          i_(i),
          size_(view.list_.rows.counts[i]),
          structure_(view.list_.snapshot.structure_of(i)),
          own_size_(view.size_of(i)),
          from_(view.position(i)),
          lattice_(view.cell(structure_).template as<Scalar>()) {
      if (view.list_.rows.images != nullptr) wraps_ = wraps(i, from_);
    }

    PLESIO_INLINE Pair<Scalar> measure(std::int32_t k) const {
      const std::int32_t j = index(k);
      const Vector3<Scalar> to = view_.position(j);
      if (!view_.is_periodic())
        return detail::pairs::pair_of(i_, j, Shift{}, detail::minus(to, from_));

      const detail::pairs::Image* images = view_.list_.rows.images;
      const Shift shift = images == nullptr
                              ? detail::nearest_shift(lattice_.fractional(detail::minus(from_, to)))
                              : detail::plus(detail::pairs::shift_of(images[entry(k)]),
                                             detail::minus(wraps_, wraps(j, to)));
      return detail::pairs::pair_of(i_, j, shift, lattice_.displacement(from_, to, shift));
    }

    PLESIO_INLINE bool reaches(const Pair<Scalar>& pair) const {
      const Scalar reach = view_.list_.reach.between(own_size_, view_.size_of(pair.j));
      return detail::pairs::is_within(pair.squared_distance, reach, view_.list_.strict);
    }

    PLESIO_INLINE std::int64_t entry(std::int32_t k) const {
      return start_ + k * view_.list_.rows.step;
    }

    /// Stored images join wrapped positions, and the caller may have wrapped a particle since.
    PLESIO_INLINE Shift wraps(std::int32_t particle, const Vector3<Scalar>& now) const {
      const detail::pairs::Snapshot& then = view_.list_.snapshot;
      const auto moved = then.cells_moved(structure_, particle, detail::vector_cast<double>(now),
                                          view_.cell(structure_));
      return detail::plus(then.wraps[particle], detail::nearest_shift(moved));
    }

    const NeighborListView& view_;
    std::int64_t start_;
    std::int32_t i_;
    std::int32_t size_;
    int structure_;
    Scalar own_size_;
    Vector3<Scalar> from_;
    detail::Lattice<Scalar> lattice_;
    Shift wraps_;
  };

  NeighborListView(const detail::pairs::CurrentList& list, const Accessor& positions,
                   std::shared_ptr<const void> radii = {})
      : list_(list), positions_(positions), radii_(std::move(radii)) {}

  PLESIO_INLINE std::int32_t rows() const { return list_.rows.count; }

  /// It refers to this view.
  PLESIO_INLINE Row row(std::int32_t i) const& { return Row(*this, i); }
  Row row(std::int32_t i) const&& = delete;

  /// Calls `body(pair, more...)` for each pair of row i that is in reach, in the stored order.
  template <class Body, class... More>
  PLESIO_INLINE void for_each_neighbor(std::int32_t i, const Body& body, More&... more) const {
    const detail::KeepSubnormals mode;
    const Row entries = row(i);
    for (std::int32_t k = 0; k < entries.size(); ++k) {
      const Pair<Scalar> pair = entries.measure(k);
      if (entries.reaches(pair)) body(pair, more...);
    }
  }

 private:
  PLESIO_INLINE bool is_periodic() const { return list_.snapshot.wraps != nullptr; }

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
};

}  // namespace plesio
