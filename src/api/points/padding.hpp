// The last step of `knn` and `ball_query`, for callers who want other padding than kernels write.
#pragma once

#include "tree/parameters.hpp"

namespace plesio::detail {

/// What a place without a neighbor holds. Under Padding::first it fills empty rows only, and its
/// index must stay negative.
struct Filler {
  bool operator==(const Filler&) const = default;

  int32_t index = -1;
  double distance = infinity<double>;
};

/// Walks back from the end of a row until it meets a neighbor, so that a full row costs one read.
/// `Lanes` steps share a row, so that a GPU's neighboring threads write neighboring words.
template <class Scalar, int Lanes>
struct ReplacePadding {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item / Lanes);
    int32_t column = columns - 1 - static_cast<int32_t>(item % Lanes);
    const auto is_padding = [&] { return column >= 0 && rows.indices.get(row, column) < 0; };
    if (!is_padding()) return;

    const bool copies = repeats_first && rows.indices.get(row) >= 0;
    if (!copies && keeps_empty_rows) return;
    const auto index = copies ? static_cast<int32_t>(rows.indices.get(row)) : filler.index;
    const Scalar distance = copies && rows.distances.given() ? rows.distances.get(row)
                                                             : static_cast<Scalar>(filler.distance);
    const Shift shift = copies && rows.shifts.given() ? rows.shifts.get(row) : Shift{};
    for (; is_padding(); column -= Lanes) rows.set(row, column, {index, distance}, shift);
  }

  ResultRows<Scalar> rows;
  int32_t columns;
  bool repeats_first;
  Filler filler;
  bool keeps_empty_rows;  // They may be spoiled.
};

template <class Device, class Scalar>
void replace_padding(const Device& device, const ResultRows<Scalar>& rows, int64_t queries,
                     int64_t k, Padding padding, const Filler& filler) {
  if (padding == Padding::none && filler == Filler{}) return;
  constexpr int lanes = Device::is_host ? 1 : 8;
  device.for_each(
      "plesio::replace_padding", queries * lanes,
      ReplacePadding<Scalar, lanes>{rows, static_cast<int32_t>(k), padding == Padding::first,
                                    filler, filler == Filler{}});
}

}  // namespace plesio::detail
