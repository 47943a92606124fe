// Images order as shifts along a cell's short vectors do. Sorted rows promise the caller's order.
#pragma once

#include <plesio/detail/list_state.hpp>
#include "select/heap.hpp"

namespace plesio::detail::pairs {

/// The images of one neighbor in one row, as values for a heap.
struct ImagesOfOne {
  struct Value {
    PLESIO_INLINE bool operator<(const Value& other) const { return precedes(shift, other.shift); }

    Shift shift;
    Image image;
  };

  struct Reference {
    PLESIO_INLINE operator Value() const { return {basis.to_given(shift_of(image)), image}; }
    // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns through.
    PLESIO_INLINE void operator=(const Value& value) const { image = value.image; }

    Image& image;
    const Basis& basis;
  };

  using value_type = Value;

  PLESIO_INLINE Reference operator[](int64_t k) const { return {first[k * step], basis}; }

  Image* first;
  int64_t step;
  const Basis& basis;
};

struct OrderSkewedImages {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto i = static_cast<int32_t>(item);
    const Basis& basis = snapshot.bases[snapshot.structure_of(i)];
    const int32_t* indices = rows.indices + rows.start(i);
    const int32_t size = basis.is_skewed ? rows.counts[i] : 0;
    for (int32_t begin = 0, end = 0; begin < size; begin = end) {
      while (end < size && indices[end * rows.step] == indices[begin * rows.step]) ++end;
      const ImagesOfOne images{rows.images + rows.start(i) + begin * rows.step, rows.step, basis};
      make_heap(images, end - begin);
      sort_heap(images, end - begin);
    }
  }

  Rows rows;
  Snapshot snapshot;
};

/// For rows that are sorted by (j, image).
template <class AnyDevice>
void order_skewed_images(const AnyDevice& device, const Rows& rows, const Snapshot& snapshot) {
  if (snapshot.bases == nullptr || rows.images == nullptr) return;
  device.for_each("plesio::pairs::order_skewed_images", rows.count,
                  OrderSkewedImages{rows, snapshot});
}

}  // namespace plesio::detail::pairs
