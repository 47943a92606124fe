// The sources of brute force: all points of a cloud in index order, a tile at a time.
#pragma once

#include <plesio/detail/search/leaf_filter.hpp>
#include "tree/packets/pivot_filter.hpp"
#include "tree/packets/schedule.hpp"

#if defined(__CUDACC__)
#include "runtime/cuda/async_copy.cuh"
#endif

namespace plesio::detail {

template <LaneModel Lanes, class Scalar>
class AllRows {
 public:
  static constexpr bool heeds_choice = true;
  static constexpr bool loops = true;

  PLESIO_INLINE explicit AllRows(const Packet<Lanes, Scalar>& packet)
      : lanes_(packet.lanes),
        queries_(packet.queries),
        cloud_(packet.arguments.search.points[packet.cloud]),
        first_(packet.rows.begin),
        size_(lanes_.uniform(packet.rows.size)),
        wanting_(packet.matching) {}

  PLESIO_INLINE uint32_t guess_limits() const { return 0; }
  PLESIO_INLINE bool is_complete() const { return true; }

  template <class Collector>
  PLESIO_INLINE void tighten(const Collector& /*collector*/) const {}

 protected:
  /// Whether some lane wants more of the rows that are left.
  template <class Collector>
  PLESIO_INLINE bool goes_on(const Collector& collector) {
    if (done_ >= size_) return false;
    wanting_ = vote_in(lanes_, wanting_,
                       [&](int lane) { return collector.reach(lane).wants_more(base()); });
    return wanting_ != 0;
  }

  PLESIO_INLINE int32_t base() const { return static_cast<int32_t>(first_ + done_); }

  /// Those of the next `count` rows that exist.
  PLESIO_INLINE uint32_t existing(uint32_t count) const {
    return ~0U >> (fanout - smaller(size_ - done_, count));
  }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes,readability-identifier-naming)
  const Lanes& lanes_;
  const PerLane<Lanes, Query<Scalar>>& queries_;
  Cloud<Scalar> cloud_;
  uint32_t first_;
  uint32_t size_;
  uint32_t done_ = 0;
  uint32_t wanting_;
  // NOLINTEND(misc-non-private-member-variables-in-classes,readability-identifier-naming)
};

/// In up to 3 dimensions. On the native path, the next tile is copied while this one is filtered.
/// Queries that gave up on the tree are in its order, so a PivotFilter serves their packets.
template <LaneModel Lanes, class Scalar, class N>
class CloudTiles : public AllRows<Lanes, Scalar> {
  static constexpr uint32_t tile_points = 128;
  static constexpr uint32_t points_per_pivot = 16 * tile_points;
  static constexpr int most_tested_singly = 12;

 public:
  struct alignas(16) Storage {
    Scalar tiles[2][3][tile_points];
    PivotFilter<Scalar> pivot_filter;
  };

  PLESIO_INLINE CloudTiles(const Packet<Lanes, Scalar>& packet, Storage& storage,
                           std::byte* /*memory*/)
      : AllRows<Lanes, Scalar>(packet),
        storage_(storage),
        may_pivot_(std::is_same_v<N, L2> && packet.arguments.chosen != nullptr) {
    for (int c = this->cloud_.dimensions; c < 3; ++c) {
      for_range(this->lanes_, tile_points,
                [&](uint32_t i) { storage.tiles[0][c][i] = storage.tiles[1][c][i] = 0; });
    }
    start_tile(0);
  }

  template <class Collector>
  PLESIO_INLINE bool next(const Collector& collector, PacketHits<Lanes>& hits) {
    if (!this->goes_on(collector)) {
      await_tile();
      return false;
    }
    const uint32_t done = this->done_;
    if (done % tile_points == 0) {
      await_tile();
      this->lanes_.sync();
      start_tile(done + tile_points);
      if (may_pivot_ && (done % points_per_pivot == 0 || (done & (done - 1)) == 0))
        has_pivot_ = choose_pivot(collector);
    }
    const auto& tile = storage_.tiles[done / tile_points % 2];
    const uint32_t at = done % tile_points;
    const PointRows<Scalar> rows{tile[0] + at, tile[1] + at, tile[2] + at};
    hits.base = this->base();
    if (!has_pivot_ || !filter_by_pivot(collector, rows, hits)) [[likely]] {
      each_in(this->lanes_, Lanes::is_serial ? this->wanting_ : ~0U, [&](int lane) {
        const uint32_t mask = rows.template filter<N>(
            ball_around(this->queries_[lane].point, collector.reach(lane).bound()));
        hits.masks[lane] = has_lane(this->wanting_, lane) ? mask & this->existing(fanout) : 0;
      });
    }
    this->done_ += fanout;
    return true;
  }

  PLESIO_INLINE Candidate<Scalar> measure(int lane, int32_t index) const {
    return {index, distance_in<N>(this->queries_[lane].point, this->cloud_.load(index))};
  }

 private:
  /// Returns false, and drops the pivot, if too many points pass it. The others are measured
  /// exactly, since from afar thousands of distances round to the same few values.
  template <class Collector>
  PLESIO_INLINE bool filter_by_pivot(const Collector& collector, const PointRows<Scalar>& rows,
                                     PacketHits<Lanes>& hits) {
    const PivotFilter<Scalar> filter = storage_.pivot_filter;
    const uint32_t passed = this->existing(fanout) & this->lanes_.vote([&](int j) {
      return filter.may_matter(rows.x[j], rows.y[j], rows.z[j]);
    });
    has_pivot_ = bit_count(passed) <= most_tested_singly;
    each_in(this->lanes_, has_pivot_ && passed != 0 ? this->wanting_ : 0, [&](int lane) {
      const Reach<Scalar> reach = collector.reach(lane);
      PLESIO_UNROLL_BY(1)
      for (uint32_t rest = passed; rest != 0;) {
        const int j = highest_bit(rest);
        rest ^= 1U << j;
        const Point<Scalar> p{rows.x[j], rows.y[j], rows.z[j], 0};
        const Scalar distance = distance_in<N>(this->queries_[lane].point, p);
        hits.masks[lane] |= reach.admits(distance, hits.base) ? 1U << j : 0;
      }
    });
    return has_pivot_;
  }

  /// Takes one lane's worst neighbor. Returns false if it has too few yet.
  template <class Collector>
  PLESIO_INLINE bool choose_pivot(const Collector& collector) {
    const Lanes& lanes = this->lanes_;
    const uint32_t wanting = this->wanting_;
    const auto worst =
        lanes.from(lowest_bit(wanting), [&](int lane) { return collector.reach(lane).worst; });
    if (!lanes.uniform(worst.is_real())) return false;
    const Point<Scalar> pivot = this->cloud_.load(worst.index);
    const auto query = [&](int lane) { return this->queries_[lane].point; };
    const PivotFilter<Scalar> filter(
        pivot,
        join_boxes(lanes,
                   [&](int lane) {
                     return has_lane(wanting, lane) ? Box<Scalar>::around(query(lane))
                                                    : Box<Scalar>::empty();
                   }),
        lanes.max([&](int lane) {
          return has_lane(wanting, lane) ? PivotFilter<Scalar>::excess(
                                               query(lane), collector.reach(lane).bound(), pivot)
                                         : -infinity<Scalar>;
        }));
    on_lane(lanes, 0, [&] { storage_.pivot_filter = filter; });
    lanes.sync();
    return true;
  }

  PLESIO_INLINE void start_tile(uint32_t first) {
    auto& tile = storage_.tiles[first / tile_points % 2];
    this->lanes_.each([&](int lane) {
      PLESIO_UNROLL
      for (uint32_t step = 0; step < tile_points; step += lane_count) {
        const uint32_t i = step + lane;
        if (first + i >= this->size_) break;
        const Coordinates<Scalar> row = this->cloud_[this->first_ + first + i];
        PLESIO_UNROLL
        for (int c = 0; c < 3; ++c) {
          if (c < this->cloud_.dimensions) copy(tile[c][i], row[c]);
        }
      }
    });
  }

  PLESIO_INLINE static void copy(Scalar& to, const Scalar& from) {
#if defined(__CUDA_ARCH__)
    if constexpr (Lanes::is_native) return start_copy(&to, &from);
#endif
    if constexpr (!Lanes::is_native) to = from;
  }

  PLESIO_INLINE static void await_tile() {
#if defined(__CUDA_ARCH__)
    if constexpr (Lanes::is_native) finish_copies();
#endif
  }

  Storage& storage_;
  bool may_pivot_;
  bool has_pivot_ = false;
};

/// In any number of dimensions. Its hits can be measured only until the next ones come.
template <LaneModel Lanes, class Scalar, class N>
class WideTiles : public AllRows<Lanes, Scalar> {
  // As many points at once as there are registers for.
  static constexpr int group = Lanes::is_serial ? fanout : 8;

 public:
  struct Storage {};

  PLESIO_INLINE WideTiles(const Packet<Lanes, Scalar>& packet, Storage& /*storage*/,
                          std::byte* memory)
      : AllRows<Lanes, Scalar>(packet),
        query_cloud_(packet.arguments.search.queries[packet.cloud]),
        tile_(reinterpret_cast<Scalar*>(memory)) {}

  template <class Collector>
  PLESIO_INLINE bool next(const Collector& collector, PacketHits<Lanes>& hits) {
    if (this->done_ >= this->size_) return false;
    if (this->done_ % fanout == 0) {
      if (!this->goes_on(collector)) return false;
      stage();
    }
    hits.base = this->base();
    const Scalar* columns = tile_ + this->done_ % fanout;
    each_in(this->lanes_, this->wanting_, [&](int lane) {
      const Coordinates<Scalar> query = query_cloud_[this->queries_[lane].point.index];
      Scalar distances[group];
      sum_in_order<N>(this->cloud_.dimensions, distances, [&](int64_t c, Scalar* sums) {
        const Scalar own = query[c];
        for (int i = 0; i < group; ++i)
          sums[i] = N::join(sums[i], N::term(own - columns[c * fanout + i]));
      });
      const Scalar bound = collector.reach(lane).bound();
      hits.masks[lane] =
          mask_where<group>([&](int i) { return distances[i] <= bound; }) & this->existing(group);
      for (int i = 0; i < group; ++i) measured_[lane].distances[i] = distances[i];
    });
    this->done_ += group;
    return true;
  }

  PLESIO_INLINE Candidate<Scalar> measure(int lane, int32_t index) const {
    Scalar distance = measured_[lane].distances[Lanes::is_serial ? index % group : 0];
    if constexpr (!Lanes::is_serial) {  // An index that varies would take them out of the
                                        // registers.
      PLESIO_UNROLL
      for (int i = 1; i < group; ++i)
        distance = index % group == i ? measured_[lane].distances[i] : distance;
    }
    return {index, distance};
  }

 private:
  struct Measured {
    Scalar distances[group];
  };

  PLESIO_INLINE void stage() const {
    for_range(this->lanes_, uint32_t{fanout}, [&](uint32_t slot) {
      const Coordinates<Scalar> p =
          this->cloud_[this->first_ + smaller(this->done_ + slot, this->size_ - 1)];
      for (int64_t c = 0; c < this->cloud_.dimensions; ++c) tile_[c * fanout + slot] = p[c];
    });
  }

  Cloud<Scalar> query_cloud_;
  Scalar* tile_;  // [coordinate][slot]
  PerLane<Lanes, Measured> measured_;
};

}  // namespace plesio::detail
