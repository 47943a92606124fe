// The collector of up to K neighbors for each lane, in registers.
//
// Inserting candidates one by one would make a packet pay for its busiest lane at every tile. Lanes
// instead note their hits, and once one of them has enough, all measure a batch exactly and merge
// it.
#pragma once

#include "select/register_list.hpp"
#include "tree/packets/schedule.hpp"

namespace plesio::detail {

/// Its `measure` takes an array of candidates that hold positions.
template <class Source>
concept MeasuresBatches = Source::measures_batches;

template <LaneModel Lanes, class Scalar, int K, class Source>
class BatchedTopK {
  static constexpr int batch = K < 8 ? K : 8;
  // Waiting for several batches evens out the lanes, for a slightly staler bound.
  static constexpr int most_pending = K == 1 ? 1 : K < 48 ? 2 * batch : 3 * batch;
  static constexpr int columns = batch;  // Written at a time.
  static constexpr bool heeds_floors = K >= fewest_in_later_pass;
  // A team that loops over packets keeps more in its registers.
  static constexpr int warps_for_16 = Source::loops && !Lanes::is_native ? 20 : 24;

 public:
  using Layout = FullPacket;

  static constexpr bool keeps_one = K == 1;
  static constexpr bool gains_from_a_guess = K > 1;
  static constexpr bool takes_slices = false;

  // The registers are the list's own, and 48 to 64 more.
  static constexpr Occupancy occupancy{.warps_per_block = 2,
                                       .resident_warps = std::is_same_v<Scalar, float>
                                                             ? (K == 1    ? 40
                                                                : K == 8  ? 24
                                                                : K == 16 ? warps_for_16
                                                                : K == 32 ? 16
                                                                : K == 48 ? 12
                                                                          : 8)
                                                             : (K == 1    ? 24
                                                                : K <= 16 ? 12
                                                                          : 8),
                                       .loops = false};

  struct Storage {
    union {
      Hits stack[most_pending][lane_count];
      struct {
        Candidate<Scalar> neighbors[lane_count][columns + 1];
        int32_t rows[lane_count];
      } leaving;
    };
    Candidate<Scalar> floors[heeds_floors ? lane_count : 1];
  };

  PLESIO_INLINE BatchedTopK(const Packet<Lanes, Scalar>& packet, Layout /*layout*/,
                            Storage& storage, std::byte* /*memory*/)
      : lanes_(packet.lanes),
        arguments_(packet.arguments),
        search_(packet.arguments.search),
        queries_(packet.queries),
        storage_(storage),
        cloud_(packet.cloud) {
    lanes_.each([&](int lane) {
      best_[lane].reset(search_.kept);
      noted_[lane] = {&storage.stack[0][lane], {0, 0}, 0};
      if constexpr (heeds_floors) {
        const bool has_floor = arguments_.floors != nullptr && queries_[lane].has_row();
        storage.floors[lane] =
            has_floor ? arguments_.floors[queries_[lane].row] : Candidate<Scalar>{0, 0};
      }
    });
  }

  PLESIO_INLINE Reach<Scalar> reach(int lane) const {
    return search_.reach(queries_[lane], best_[lane].worst());
  }

  /// The stack has room as long as no lane is left with `most_pending`.
  PLESIO_INLINE bool take(const PacketHits<Lanes>& hits, bool is_last, const Source& source) {
    lanes_.each([&](int lane) { noted_[lane].push({hits.base, hits.masks[lane]}); });
    const int enough = is_last ? 1 : most_pending;
    const auto has_enough = [&](int lane) { return noted_[lane].pending >= enough; };
    if (!lanes_.any(has_enough)) return false;
    do {
      lanes_.each([&](int lane) { merge_batch(lane, source); });
    } while (lanes_.any(has_enough));
    return true;
  }

  PLESIO_INLINE void write() {
    const int skipped = K - search_.kept;
    lanes_.each([&](int lane) {
      int32_t count = first_column() - skipped;
      PLESIO_UNROLL
      for (int j = 0; j < K; ++j) count += best_[lane][j].is_real();
      const bool had_ended = heeds_floors && storage_.floors[lane].key == infinity<Scalar>;
      if (queries_[lane].has_row() && !had_ended) search_.rows.set_count(queries_[lane].row, count);
      if (search_.lacks_distances() && queries_[lane].can_match()) measure_best(lane);
    });

    const ResultRows<Scalar>& rows = search_.rows;
    const auto fits = [](const auto& table) { return table.takes_fours() || !table.given(); };
    if (K >= 4 && (skipped | first_column()) % 4 == 0 && fits(rows.indices) &&
        fits(rows.distances) && !rows.shifts.given()) {
      lanes_.each([&](int lane) {
        if (queries_[lane].has_row()) write_own_row(lane, skipped);
      });
    } else {
      write_rows_together(skipped);
    }
  }

 private:
  /// One lane's hits that have not been measured.
  struct Noted {
    PLESIO_INLINE void push(const Hits& hits) {
      if (hits.mask == 0) return;
      *top = hits;
      top += lane_count;
      pending += bit_count(hits.mask);
    }

    Hits* top;
    Hits current;
    int pending;
  };

  PLESIO_INLINE int32_t first_column() const { return heeds_floors ? arguments_.first_column : 0; }

  PLESIO_INLINE void merge_batch(int lane, const Source& source) {
    Noted& noted = noted_[lane];
    const Reach<Scalar> own = reach(lane);
    const Candidate<Scalar> floor = heeds_floors ? storage_.floors[lane] : Candidate<Scalar>{};
    // Its position, and whether it is pending. A lane with nothing left measures the first point of
    // its last tile, to save a branch.
    const auto pop = [&](int i, int32_t& position) {
      if (i < noted.pending && noted.current.mask == 0) noted.current = *(noted.top -= lane_count);
      const bool is_pending = noted.current.mask != 0;
      const int slot = highest_bit(noted.current.mask | 1);
      noted.current.mask &= ~(1U << slot);
      position = noted.current.base + slot;
      return is_pending;
    };
    const auto admit = [&](bool is_pending, const Candidate<Scalar>& hit) {
      const bool is_new = !heeds_floors || !(own.candidate(hit.key, hit.index) < floor);
      const bool counts = is_pending & is_new & (hit.key <= own.limit) &
                          !search_.excludes(queries_[lane].point.index, hit.index);
      return counts ? own.candidate(hit.key, hit.index) : Candidate<Scalar>::none();
    };
    Candidate<Scalar> hits[batch];
    if constexpr (MeasuresBatches<Source>) {
      PLESIO_UNROLL
      for (int i = 0; i < batch; ++i) pop(i, hits[i].index);
      source.measure(lane, hits);
      best_[lane].template merge<batch>([&](int i) { return admit(i < noted.pending, hits[i]); });
    } else {
      best_[lane].template merge<batch>([&](int i) {
        const bool is_pending = pop(i, hits[i].index);
        return admit(is_pending, source.measure(lane, hits[i].index));
      });
    }
    noted.pending = larger(noted.pending - batch, 0);
  }

  PLESIO_INLINE void measure_best(int lane) {
    if (search_.metric.is_wide()) return;  // See MeasureRows.
    const Cloud<Scalar> cloud = search_.points[cloud_];
    PLESIO_UNROLL
    for (int j = 0; j < K; ++j) {
      Candidate<Scalar> neighbor = best_[lane][j];
      const Point<Scalar> p = cloud.load(neighbor.is_real() ? neighbor.index : 0);
      if (neighbor.is_real()) neighbor.key = squared_distance(queries_[lane].point, p);
      best_[lane].set(j, neighbor);
    }
  }

  PLESIO_INLINE void write_own_row(int lane, int skipped) const {
    const ResultRows<Scalar>& rows = search_.rows;
    PLESIO_UNROLL
    for (int first = 0; first + 4 <= K; first += 4) {
      if (first < skipped) continue;
      int32_t indices[4];
      Scalar distances[4];
      PLESIO_UNROLL
      for (int j = 0; j < 4; ++j) {
        const Candidate<Scalar> neighbor = best_[lane][first + j];
        indices[j] = neighbor.is_real() ? neighbor.index : -1;
        distances[j] = neighbor.key;
      }
      rows.indices.set_four(queries_[lane].row, first_column() + first - skipped, indices);
      if (rows.distances.given())
        rows.distances.set_four(queries_[lane].row, first_column() + first - skipped, distances);
    }
  }

  /// Rows pass through scratch memory, so that neighboring lanes write neighboring words.
  PLESIO_INLINE void write_rows_together(int skipped) {
    auto& leaving = storage_.leaving;
    PLESIO_UNROLL
    for (int first = 0; first < K; first += columns) {
      if (first + columns <= skipped) continue;
      lanes_.sync();
      lanes_.each([&](int lane) {
        leaving.rows[lane] = queries_[lane].row;
        PLESIO_UNROLL
        for (int j = 0; j < columns; ++j) leaving.neighbors[lane][j] = best_[lane][first + j];
      });
      lanes_.sync();
      lanes_.each([&](int lane) {
        const int j = lane % columns;
        PLESIO_UNROLL_BY(1)
        for (int step = 0; step < columns; ++step) {
          const int owner = (step * lane_count + lane) / columns;
          const int32_t row = leaving.rows[owner];
          if (row >= 0 && first + j >= skipped)
            search_.rows.set(row, first_column() + first + j - skipped,
                             leaving.neighbors[owner][j]);
        }
      });
    }
  }

  const Lanes& lanes_;
  const KernelArguments<Scalar>& arguments_;
  const SearchParameters<Scalar>& search_;
  const PerLane<Lanes, Query<Scalar>>& queries_;
  Storage& storage_;
  int32_t cloud_;
  PerLane<Lanes, RegisterList<Scalar, K, Lanes::is_native>> best_;
  PerLane<Lanes, Noted> noted_;
};

}  // namespace plesio::detail
