// What `locate` and `overlaps` do with the shapes that a packet hands them.
#pragma once

#include <plesio/detail/shapes/packets.hpp>
#include "select/lists.hpp"
#include "shapes/rows.hpp"

namespace plesio::detail::shapes {

/// With `flags`, it only tells whether any shape holds the point.
template <class Scalar>
struct Locate {
  using State = Holder<Scalar>;

  PLESIO_INLINE static State begin(const ShapeQuery<Scalar>& /*query*/) { return {}; }

  PLESIO_INLINE Next visit(State& holder, const ShapeQuery<Scalar>& query,
                           const ShapeTree<Scalar>& tree, int32_t position,
                           const Image<Scalar>& image) const {
    holder.offer(tree, position, image, query.point());
    return flags.values != nullptr && holder.position >= 0 ? Next::stop : Next::go_on;
  }

  PLESIO_INLINE void end(const State& holder, const ShapeQuery<Scalar>& query,
                         const ShapeTree<Scalar>& tree) const {
    if (flags.values != nullptr) {
      flags[query.row] = holder.position >= 0;
      return;
    }
    rows.indices[query.row] = holder.index();
    if (rows.shifts != nullptr) rows.shifts[query.row] = holder.id.shift;
    rows.set_weights(query.row, corners_of(tree.kind), holder.place(tree, query.point()).weights);
  }

  ShapeRows<Scalar> rows;
  Column<bool> flags = {};
};

/// What a query keeps while it counts. Most have no more, and so need no second search.
struct alignas(16) FirstOverlaps {
  static constexpr int most = 16;

  int32_t indices[most];
};

/// An item is a part of a row.
struct CopyFirstOverlaps {
  static constexpr int parts = 4;

  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t row = item / parts;
    const int64_t start = offsets[row];
    const auto size = static_cast<int>(smaller<int64_t>(offsets[row + 1] - start, firsts->most));
    for (auto j = static_cast<int>(item % parts); j < size; j += parts)
      indices[start + j] = firsts[row].indices[j];
  }

  const FirstOverlaps* firsts;
  const int64_t* offsets;
  int32_t* indices;
};

/// Counts into `rows.offsets`, lists under them if there are `rows.indices`, or on a host calls the
/// caller's code.
template <class Scalar>
struct TakeOverlaps {
  using State = int64_t;

  PLESIO_INLINE State begin(int32_t row) const {
    return rows.indices != nullptr ? rows.offsets[row] : 0;
  }

  PLESIO_INLINE bool skips(int32_t row) const {
    return rows.indices != nullptr && firsts != nullptr &&
           rows.offsets[row + 1] - rows.offsets[row] <= FirstOverlaps::most;
  }

  PLESIO_INLINE Next take(State& place, const Match<Scalar>& match) const {
#if !defined(PLESIO_DEVICE_PASS)
    if (call != nullptr) return call(body, match);
#endif
    if (rows.indices != nullptr) {
      rows.indices[place] = match.index;
    } else if (firsts != nullptr && place < FirstOverlaps::most) {
      firsts[match.query].indices[place] = match.index;
    }
    if (rows.shifts != nullptr) rows.shifts[place] = match.shift;
    ++place;
    return Next::go_on;
  }

  PLESIO_INLINE void end(State count, int32_t row) const {
    if (rows.indices == nullptr && call == nullptr) rows.offsets[row] = count;
  }

  ShapeRows<Scalar> rows;
  FirstOverlaps* firsts = nullptr;  // By row. Null in a cell.
  Next (*call)(const void* body, const Match<Scalar>& match) = nullptr;
  const void* body = nullptr;
};

/// Puts each list in the order of (index, shift). See Occupancy.
template <bool Periodic>
struct SortLists {
  using Storage = ListSorters<std::conditional_t<Periodic, ImageId, int32_t>>;

  static constexpr Occupancy occupancy{.warps_per_block = 2, .loops = false};

  PLESIO_INLINE int64_t items() const { return divide_up(lists, group); }

  template <LaneModel Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    const int64_t* own = offsets + item * group;
    const auto count = static_cast<int>(smaller<int64_t>(group, lists - item * group));
    if constexpr (!Periodic && !Lanes::is_serial) {
      if (storage.many.sort(lanes, indices, own, count)) return;
    }
    const auto ignore = [](uint32_t, const auto&) {};
    for (int list = 0; list < count; ++list) {
      const auto length = static_cast<uint32_t>(own[list + 1] - own[list]);
      if (length < 2) continue;
      if constexpr (Periodic) {
        storage.one.sort(lanes, ImageIds{indices + own[list], shifts + own[list]}, length,
                         {largest<int32_t>, {}}, ignore);
      } else {
        storage.one.sort(lanes, indices + own[list], length, largest<int32_t>, ignore);
      }
    }
  }

  const int64_t* offsets;
  int32_t* indices;
  Shift* shifts;
  int32_t lists;
  int group;
};

}  // namespace plesio::detail::shapes
