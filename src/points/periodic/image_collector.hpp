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
        best_(entries),
        merged_(entries + job.k),
        candidates_(merged_ + job.k) {}

  PLESIO_INLINE const Found& worst() const { return worst_; }

  /// Starts from the row that the open search wrote.
  PLESIO_INLINE void resume() {
    const auto index_at = [&](uint32_t j) {
      return static_cast<int32_t>(search_.rows.indices.get(query_.row, static_cast<int32_t>(j)));
    };
    const bool is_full = index_at(job_.k - 1) >= 0;
    kept_ = is_full ? job_.k
                    : partition_point(0U, job_.k, [&](uint32_t j) { return index_at(j) >= 0; });
    lanes_.each(kept_, [&](uint32_t j) {
      const int32_t index = index_at(j);
      const Scalar distance = search_.rows.distances.given()
                                  ? search_.rows.distances.get(query_.row, static_cast<int32_t>(j))
                                  : job_.distance(query_, index, {});
      best_[j] = {search_.entry(distance, index), {}};
    });
    if (is_full) worst_ = best_[kept_ - 1];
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
    const bool fills_row = kept_ < job_.k && kept_ + count_ >= job_.k;
    if (fills_row || count_ >= job_.crowd()) keep_best();
  }

  /// Merges the candidates into the best. No two entries are equal, so each can find its own place.
  PLESIO_INLINE void keep_best() {
    if (search_.makes_lists() || count_ == 0) return;
    const auto waiting = static_cast<uint32_t>(count_);
    sort_values(lanes_, candidates_, waiting);
    lanes_.each(kept_ + waiting, [&](uint32_t j) {
      const bool is_old = j < kept_;
      const uint32_t own_place = is_old ? j : j - kept_;
      const Found found = (is_old ? best_ : candidates_)[own_place];
      const Found* others = is_old ? candidates_ : best_;
      const uint32_t place =
          own_place + partition_point(0U, is_old ? waiting : kept_,
                                      [&](uint32_t i) { return others[i] < found; });
      if (place < job_.k) merged_[place] = found;
    });
    Found* const spare = best_;
    best_ = merged_;
    merged_ = spare;
    kept_ = smaller(kept_ + waiting, job_.k);
    count_ = 0;
    if (kept_ == job_.k) worst_ = best_[kept_ - 1];
  }

  PLESIO_INLINE int64_t size() const { return count_; }

  PLESIO_INLINE void discard() {
    count_ = kept_ = 0;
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
      candidates_[j] = found;
    }
  }

  PLESIO_INLINE Found listed(int64_t j) const {
    return {{search_.lists.indices[list_place(j)], 0}, job_.list_shifts[list_place(j)]};
  }

  PLESIO_INLINE void write_row() {
    keep_best();
    lanes_.each(job_.k, [&](uint32_t j) {
      Found found = j < kept_ ? best_[j] : Found::none();
      if (search_.lacks_distances() && j < kept_) {
        found.entry.rank = job_.distance(query_, found.entry.index, found.shift);
      }
      const auto column = static_cast<int32_t>(j);
      search_.rows.set(query_.row, column, found.entry);
      if (job_.shifts.given()) job_.shifts.set(query_.row, column, found.shift);
      if (j == 0) search_.rows.set_count(query_.row, static_cast<int32_t>(kept_));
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
  Found* best_;
  Found* merged_;
  Found* candidates_;
  Found worst_ = Found::none();
  uint32_t kept_ = 0;
  int64_t count_ = 0;  // Of the candidates, or of all matches.
  bool is_written_ = false;
};

}  // namespace plesio::detail
