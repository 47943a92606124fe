#pragma once

#include "core/sort_network.hpp"
#include "points/periodic/image_job.hpp"

namespace plesio::detail {

/// What the lanes have found for one query: its best k, or for `radius_search` all of its matches.
template <class Lanes, class Scalar>
class ImageCollector {
 public:
  using Found = ImageEntry<Scalar>;

  PLESIO_INLINE ImageCollector(const Lanes& lanes, const ImageJob<Scalar>& job,
                               const Query<Scalar>& query, Found* entries)
      : lanes_(lanes),
        job_(job),
        search_(job.search),
        query_(query),
        entries_(entries),
        sort_at_(job.k) {}

  PLESIO_INLINE const Found& worst() const { return worst_; }

  /// Starts from the row that the open search wrote.
  PLESIO_INLINE void resume() {
    const auto index_at = [&](uint32_t j) {
      return static_cast<int32_t>(search_.rows.indices.get(query_.row, static_cast<int32_t>(j)));
    };
    const bool is_full = index_at(job_.k - 1) >= 0;
    count_ = sorted_ =
        is_full ? job_.k
                : partition_point(0U, job_.k, [&](uint32_t j) { return index_at(j) >= 0; });
    lanes_.each(count_, [&](uint32_t j) {
      entries_[j] = {search_.entry(job_.distance(query_, index_at(j), {}), index_at(j)), {}};
    });
    note_worst();
    is_written_ = true;
  }

  /// Adds `found(slot)` for each set bit.
  template <class Make>
  PLESIO_INLINE void add(uint32_t slots, const Make& found) {
    if (slots == 0) return;
    if (!search_.makes_lists() || search_.lists.indices != nullptr) {
      lanes_.each_in(slots, [&](int slot) {
        put(count_ + bit_count(slots & ((1U << slot) - 1)), found(slot));
      });
    }
    count_ += bit_count(slots);
    is_written_ = false;
    if (count_ >= sort_at_) keep_best();
  }

  PLESIO_INLINE void keep_best() {
    if (search_.makes_lists() || count_ == sorted_) return;
    sort_values(lanes_, entries_, static_cast<uint32_t>(count_));
    count_ = sorted_ = smaller<int64_t>(count_, job_.k);
    note_worst();
  }

  PLESIO_INLINE int64_t size() const { return count_; }

  PLESIO_INLINE void discard() {
    count_ = sorted_ = 0;
    is_written_ = false;
  }

  PLESIO_INLINE void finish() {
    if (!search_.makes_lists()) {
      if (!is_written_) write_row();
    } else if (search_.lists.indices == nullptr) {
      lanes_.each(1, [&](int) { search_.lists.offsets[query_.row] = count_; });
    } else {
      finish_list();
    }
  }

 private:
  PLESIO_INLINE int64_t list_place(int64_t j) const {
    return search_.lists.offsets[query_.row] + j;
  }

  PLESIO_INLINE void put(int64_t j, const Found& found) const {
    if (search_.makes_lists()) {
      search_.lists.indices[list_place(j)] = found.entry.index;
      job_.list_shifts[list_place(j)] = found.shift;
    } else {
      entries_[j] = found;
    }
  }

  PLESIO_INLINE Found listed(int64_t j) const {
    return {{search_.lists.indices[list_place(j)], 0}, job_.list_shifts[list_place(j)]};
  }

  PLESIO_INLINE void note_worst() {
    if (count_ < job_.k) return;
    worst_ = entries_[count_ - 1];
    sort_at_ = job_.crowded();
  }

  PLESIO_INLINE void write_row() {
    keep_best();
    lanes_.each(job_.k, [&](uint32_t j) {
      Found found = j < count_ ? entries_[j] : Found::none();
      if (search_.lacks_distances() && j < count_) {
        found.entry.rank = job_.distance(query_, found.entry.index, found.shift);
      }
      const auto column = static_cast<int32_t>(j);
      search_.rows.set(query_.row, column, found.entry);
      if (job_.shifts.given()) job_.shifts.set(query_.row, column, found.shift);
      if (j == 0) search_.rows.set_count(query_.row, static_cast<int32_t>(count_));
    });
  }

  PLESIO_INLINE void finish_list() const {
    sort_with_lanes(lanes_, static_cast<uint32_t>(count_), [&](uint32_t low, uint32_t high) {
      const Found a = listed(low);
      const Found b = listed(high);
      if (b < a) {
        put(low, b);
        put(high, a);
      }
    });
    if (job_.list_distances == nullptr) return;
    lanes_.each(count_, [&](int64_t j) {
      const Found found = listed(j);
      job_.list_distances[list_place(j)] = job_.distance(query_, found.entry.index, found.shift);
    });
  }

  const Lanes& lanes_;
  const ImageJob<Scalar>& job_;
  const Search<Scalar>& search_;
  const Query<Scalar>& query_;
  Found* entries_;
  Found worst_ = Found::none();
  int64_t count_ = 0;
  int64_t sorted_ = 0;
  int64_t sort_at_;
  bool is_written_ = false;
};

}  // namespace plesio::detail
