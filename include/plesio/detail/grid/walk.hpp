// Finds one particle's neighbors. Every kernel runs this walk or keeps to its order:
// by level, then by image and bin along z, y and x, then by index. In a tree: by image, then by
// place.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/grid/filter.hpp>

namespace plesio::detail::pairs {

/// No product that bounds a run may be fused: counting and filling must find the same runs.
template <class Real>
PLESIO_INLINE Real steps(int count, Real length) {
  return product(static_cast<Real>(count), length);
}

template <class Sink>
concept AddsSets = requires(Sink& sink) {
  sink.add(HitMask());
};

/// `Plain` promises `SortedParticles::is_plain`. `Lanes` threads may walk one task in step: they
/// take consecutive shares of each run, by `Task::lane`.
template <class Real, bool OnHost, bool Plain = false, int Lanes = 1>
class Walk {
  using Batch = Candidates<OnHost>;

 public:
  PLESIO_INLINE Walk(const SortedParticles<Real>& sorted, const Task& task)
      : sorted_(sorted), task_(task), filter_(sorted, task.place) {}

  PLESIO_INLINE std::int32_t row() const { return filter_.self().index; }
  PLESIO_INLINE int structure() const { return filter_.structure(); }
  PLESIO_INLINE bool has_row() const { return row() < sorted_.rules.end_row; }

  /// Calls `sink.take(candidates, image)` for each batch. A sink with `add(set)` may get HitMask
  /// sets instead. With several lanes, each calls `sink.reserve(count)` first.
  template <class Sink>
  PLESIO_INLINE void run(Sink& sink) {
    if constexpr (Plain) {
      search_grid(sorted_.first_grid, sorted_.cutoff, sink);
    } else if (row() < sorted_.rules.first_row) {
      return;
    } else if (sorted_.tree.nodes != nullptr) {
      search_tree(sorted_.grids[structure()], sink);
    } else {
      for (int level = 0; level < sorted_.level_count; ++level) {
        const auto first = static_cast<std::int64_t>(level) * sorted_.rules.snapshot.structures;
        search_grid(sorted_.grids[first + structure()], filter_.reach_into(level), sink);
      }
    }
    if constexpr (OnHost) test_queued(sink);
  }

  /// Calls `visit(j, image)` for each pair.
  template <class Visit>
  PLESIO_INLINE void for_each(const Visit& visit) {
    const EachPair<Visit> sink{visit};
    run(sink);
  }

 private:
  template <class Visit>
  struct EachPair {
    PLESIO_INLINE void take(const Batch& batch, Image image) const {
      PLESIO_EACH_CANDIDATE
      for (int k = 0; k < Batch::size; ++k) {
        if (batch.is_pair[k]) visit(batch.index[k], image);
      }
    }

    const Visit& visit;
  };

  struct Run {
    std::int32_t begin, end;
    Real x, y, z, band;
    Image image;
  };

  /// A CPU first finds many runs and then tests them. It cannot predict where a run ends, and
  /// would otherwise wait out the whole search for the next one each time.
  struct RunQueue {
    static constexpr int capacity = 32;
    Run runs[capacity];
    int size = 0;
  };

  struct NoQueue {};

  /// Calls `body(image, coordinate in that image)` for each image of one axis that is within
  /// `radius`.
  template <class Body>
  PLESIO_INLINE static void for_each_image(const Axis<Real>& axis, Real coordinate, Real radius,
                                           const Body& body) {
    const int last_image = axis.image_of(coordinate + radius);
    PLESIO_KEEP_LOOP
    for (int image = axis.image_of(coordinate - radius); image <= last_image; ++image) {
      body(image, coordinate - steps(image, axis.period));
    }
  }

  /// Calls `body(image, bin, coordinate in that image, gap²)` for this task's share of the bins
  /// within `radius`. The share goes by a bin's own number, which rounding cannot change.
  template <class Body>
  PLESIO_INLINE static void for_each_slab(const Axis<Real>& axis, Real coordinate, Real radius,
                                          int share_bits, int share, const Body& body) {
    for_each_image(axis, coordinate, radius, [&](int image, Real local) {
      const int last = axis.bin_of(local + radius);
      int bin = axis.bin_of(local - radius);
      if constexpr (!Plain) bin += (share - image * axis.bins - bin) & ((1 << share_bits) - 1);
      PLESIO_KEEP_LOOP
      for (; bin <= last; bin += Plain ? 1 : 1 << share_bits) {
        const Real below = steps(bin, axis.width) - local;
        const Real above = -below - axis.width;
        const Real outside = below > above ? below : above;
        const Real gap = outside > 0 ? outside : 0;
        body(image, bin, local, square(gap));
      }
    });
  }

  template <class Sink>
  PLESIO_INLINE void search_grid(const Grid<Real>& grid, Real reach, Sink& sink) {
    if (!Plain && grid.x.bins == 0) return;  // A plan on the device has refused the structure.
    const Real radius = reach + grid.bin_margin;
    const Real band = grid.margin * (reach + radius);
    const auto search_layer = [&](int z_image, int layer, Real z, Real z_gap) {
      const Real left_by_z = square(radius) - z_gap;
      if (left_by_z < 0) return;
      const auto search_row = [&](int y_image, int row, Real y, Real y_gap) {
        if (left_by_z < y_gap) return;
        const Real x = filter_.self().x - steps(z_image, grid.zx) - steps(y_image, grid.yx);
        const Image image = home_image + z_image * grid.z.image_step + y_image * grid.y.image_step;
        search_pencil(grid, grid.pencil_key(row, layer), {{x, y, z}, image, band},
                      std::sqrt(left_by_z - y_gap), sink);
      };
      for_each_slab(grid.y, filter_.self().y - steps(z_image, grid.zy), radius, task_.y_bits,
                    task_.part, search_row);
    };
    for_each_slab(grid.z, filter_.self().z, radius, task_.z_bits, task_.part >> task_.y_bits,
                  search_layer);
  }

  template <class Sink>
  PLESIO_INLINE void search_pencil(const Grid<Real>& grid, std::uint64_t key,
                                   const Probe<Real>& probe, Real half_chord, Sink& sink) {
    const Vector3<Real>& from = probe.position;
    const Directory& directory = sorted_.directory;
    for_each_image(grid.x, from.x, half_chord, [&](int image, Real x) {
      search_run(directory.first_at(grid, key + grid.x.bin_of(x - half_chord)),
                 directory.first_at(grid, key + grid.x.bin_of(x + half_chord) + 1),
                 {{x, from.y, from.z}, probe.image + image * grid.x.image_step, probe.band}, sink);
    });
  }

  /// Of the grid, only the periods and the margins count.
  template <class Sink>
  PLESIO_INLINE void search_tree(const Grid<Real>& grid, Sink& sink) {
    const SiteTree<Real>& tree = sorted_.tree;
    const auto radius_to = [&](Real size) {
      const Real reach = filter_.reach_to_radius(size);
      return reach + (grid.bin_margin + product(tree.relative_margin, reach));
    };
    const auto search_image = [&](const Vector3<Real>& from, Image image) {
      const Snapshot& snapshot = sorted_.rules.snapshot;
      const std::int32_t end = structure() + 1 < snapshot.structures
                                   ? snapshot.starts[structure() + 1]
                                   : static_cast<std::int32_t>(sorted_.tasks);
      LeafCursor<Real>(tree, snapshot.starts[structure()], end)
          .run(from, radius_to, [&](std::int32_t first, std::int32_t last, Real size) {
            const Real radius = radius_to(size);
            const Real band = 2 * radius * (grid.margin + tree.relative_margin * radius);
            search_run(first, last, {from, image, band}, sink);
          });
    };
    const Site<Real>& self = filter_.self();
    const Real radius = radius_to(static_cast<Real>(sorted_.levels->largest_radius));
    for_each_image(grid.z, self.z, radius, [&](int k, Real z) {
      for_each_image(grid.y, self.y - steps(k, grid.zy), radius, [&](int j, Real y) {
        const Real tilted = self.x - steps(k, grid.zx) - steps(j, grid.yx);
        for_each_image(grid.x, tilted, radius, [&](int i, Real x) {
          search_image({x, y, z}, home_image + k * grid.z.image_step + j * grid.y.image_step +
                                      i * grid.x.image_step);
        });
      });
    });
  }

  template <class Sink>
  PLESIO_INLINE void search_run(std::int32_t begin, std::int32_t end, const Probe<Real>& probe,
                                Sink& sink) {
    if constexpr (OnHost) {
      const Vector3<Real>& from = probe.position;
      queue_.runs[queue_.size++] = {begin, end, from.x, from.y, from.z, probe.band, probe.image};
      if (queue_.size == RunQueue::capacity) test_queued(sink);
    } else if constexpr (Plain && Lanes == 1) {
      test_run(begin, end, probe, sink);
    } else {
      filter_run(begin, end, probe, sink);
    }
  }

  template <class Sink>
  PLESIO_INLINE void test_queued(Sink& sink) {
    for (int k = 0; k < queue_.size; ++k) {
      const Run& run = queue_.runs[k];
      test_run(run.begin, run.end, {{run.x, run.y, run.z}, run.image, run.band}, sink);
    }
    queue_.size = 0;
  }

  template <class Sink>
  PLESIO_INLINE void test_run(std::int32_t begin, std::int32_t end, const Probe<Real>& probe,
                              Sink& sink) {
    const IndexRange dropped = filter_.dropped_in(probe.image);
    PLESIO_KEEP_LOOP
    for (int left = end - begin; left > 0; left -= Batch::size) {
      sink.take(filter_.test(end - left, left, probe, dropped), probe.image);
    }
  }

  template <class Sink>
  PLESIO_INLINE void filter_run(std::int32_t begin, std::int32_t end, const Probe<Real>& probe,
                                Sink& sink) {
    PLESIO_KEEP_LOOP
    for (int left = end - begin; left > 0; left -= Lanes * HitMask::most) {
      const int share = left < Lanes * HitMask::most ? (left + Lanes - 1) / Lanes : HitMask::most;
      const int before = Lanes == 1 ? 0 : task_.lane * share;
      const int own = before < left ? left - before : 0;
      HitMask pairs = filter_.hits(end - own, own < share ? own : share, probe);
      if constexpr (AddsSets<Sink>) {
        sink.add(pairs);
      } else {
        if constexpr (Lanes > 1) sink.reserve(pairs.count());
        PLESIO_KEEP_LOOP
        while (pairs.bits != 0) sink.take(next_batch(pairs), probe.image);
      }
    }
  }

  PLESIO_INLINE Batch next_batch(HitMask& pairs) const {
    Batch batch;
    PLESIO_EACH_CANDIDATE
    for (int k = 0; k < Batch::size; ++k) {
      batch.is_pair[k] = pairs.bits != 0;
      const std::int32_t place = pairs.pop();
      batch.index[k] = batch.is_pair[k] ? sorted_.sites.index_at(place) : 0;
    }
    return batch;
  }

  const SortedParticles<Real>& sorted_;
  Task task_;
  PairFilter<Real, OnHost, Plain> filter_;
  std::conditional_t<OnHost, RunQueue, NoQueue> queue_;
};

}  // namespace plesio::detail::pairs
