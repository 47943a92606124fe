// Sorts each row of a list by (j, shift). A file that compiles it includes its back end's lanes
// too.
#pragma once

#include "grid/rows.hpp"
#include "select/sort.hpp"

namespace plesio::detail::pairs {

/// One row's entries as words that order as they should: the index, and then any image.
template <class Word>
class RowWords {
  static constexpr bool has_images = sizeof(Word) == 8;

 public:
  using value_type = Word;

  struct Reference {
    PLESIO_INLINE operator Word() const {
      if constexpr (has_images) {
        return static_cast<uint64_t>(*index) << 32 | *image;
      } else {
        return *index;
      }
    }

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns through.
    PLESIO_INLINE void operator=(Word word) const {
      *index = static_cast<int32_t>(word >> (has_images ? 32 : 0));
      if constexpr (has_images) *image = static_cast<Image>(word);
    }

    int32_t* const index;
    Image* const image;
  };

  PLESIO_INLINE RowWords(const Rows& rows, int32_t i)
      : indices_(rows.indices + rows.start(i)),
        images_(has_images ? rows.images + rows.start(i) : nullptr),
        step_(rows.step) {}

  PLESIO_INLINE Reference operator[](int64_t k) const {
    return {indices_ + k * step_, has_images ? images_ + k * step_ : nullptr};
  }

 private:
  int32_t* indices_;
  Image* images_;
  int64_t step_;
};

template <LaneModel Lanes, class Word>
struct SortRows {
  using Storage = RowSorter<Word>;

  static constexpr Occupancy occupancy{.warps_per_block = 4};

  PLESIO_INLINE int64_t items() const { return rows.count; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& sorter, std::byte* /*memory*/,
                                int64_t i) const {
    sorter.sort(lanes, RowWords<Word>(rows, static_cast<int32_t>(i)), rows.counts[i], largest<Word>,
                [](uint32_t, Word) {});
  }

  Rows rows;
};

template <class AnyDevice>
void sort_each_row(const AnyDevice& device, const Rows& rows) {
  using Lanes = typename AnyDevice::Lanes;
  constexpr const char* label = "plesio::pairs::sort_rows";
  // Starting a worker would take as long as a row does.
  const Workers workers{smaller<int64_t>(rows.count, int64_t{256} * device.traits().processors)};
  if (rows.images != nullptr)
    return launch_lanes(device, label, SortRows<Lanes, uint64_t>{rows}, workers);
  launch_lanes(device, label, SortRows<Lanes, uint32_t>{rows}, workers);
}

}  // namespace plesio::detail::pairs
