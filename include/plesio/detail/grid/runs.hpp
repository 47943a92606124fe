// Finds the runs of sites that may hold neighbors. Their order is that of every row: by level, then
// by image and bin along z, y and x.
#pragma once

#include <cmath>
#include <cstdint>

#include <plesio/detail/grid/tree_runs.hpp>

namespace plesio::detail::pairs {

/// A Seeker is a PairFilter, or stands for several within `extent()` of its `self()`. `Plain`
/// promises `SortedParticles::is_plain`.
template <class Real, bool Plain, class Seeker>
class RunFinder {
 public:
  PLESIO_INLINE RunFinder(const SortedParticles<Real>& sorted, const Task& task,
                          const Seeker& seeker)
      : sorted_(sorted), task_(task), seeker_(seeker) {}

  /// Calls `visit(begin, end, probe, reach)` for this task's share of the runs. No site in one has
  /// a longer reach.
  template <class Visit>
  PLESIO_INLINE void run(const Visit& visit) const {
    if constexpr (Plain) {
      search_grid(sorted_.first_grid, sorted_.cutoff, visit);
    } else if (sorted_.tree.nodes != nullptr) {
      find_runs_in_tree(sorted_, seeker_, visit);
    } else {
      for (int level = 0; level < sorted_.level_count; ++level) {
        const auto first = static_cast<std::int64_t>(level) * sorted_.rules.snapshot.structures;
        search_grid(sorted_.grids[first + seeker_.structure()], seeker_.reach_into(level), visit);
      }
    }
  }

 private:
  /// Calls `body(image, bin, coordinate in that image, gap²)` for this task's share of the bins of
  /// axis C within `radius`. The share goes by a bin's own number, which rounding cannot change.
  template <int C, class Body>
  PLESIO_INLINE void for_each_slab(const Axis<Real>& axis, Real coordinate, Real radius,
                                   const Body& body) const {
    const int share_bits = C == 1 ? task_.y_bits : task_.z_bits;
    const int share = C == 1 ? task_.part : task_.part >> task_.y_bits;
    const Real span = seeker_.extent().plus(radius, C);
    axis.for_each_image(coordinate, span, [&](int image, Real local) {
      const int last = axis.bin_of(local + span);
      int bin = axis.bin_of(local - span);
      if constexpr (!Plain) bin += (share - image * axis.bins - bin) & ((1 << share_bits) - 1);
      PLESIO_UNROLL_BY(1)
      for (; bin <= last; bin += Plain ? 1 : 1 << share_bits) {
        const Real below = steps(bin, axis.width) - local;
        const Real above = -below - axis.width;
        const Real outside = seeker_.extent().off(below > above ? below : above, C);
        body(image, bin, local, square(outside > 0 ? outside : 0));
      }
    });
  }

  template <class Visit>
  PLESIO_INLINE void search_grid(const Grid<Real>& grid, Real reach, const Visit& visit) const {
    if (!Plain && grid.x.bins == 0) return;  // A plan on the device has refused the structure.
    const auto& self = seeker_.self();
    const Real radius = reach + grid.bin_margin;
    const Real band = grid.margin * (reach + radius);
    for_each_slab<2>(grid.z, self.z, radius, [&](int z_image, int layer, Real z, Real z_gap) {
      const Real left_by_z = square(radius) - z_gap;
      if (left_by_z < 0) return;
      const auto search_row = [&](int y_image, int row, Real y, Real y_gap) {
        if (left_by_z < y_gap) return;
        const Real x = self.x - steps(z_image, grid.zx) - steps(y_image, grid.yx);
        const Image image = home_image + z_image * grid.z.image_step + y_image * grid.y.image_step;
        search_pencil(grid, grid.pencil_key(row, layer), {{x, y, z}, image, band},
                      seeker_.extent().plus(std::sqrt(left_by_z - y_gap), 0), reach, visit);
      };
      for_each_slab<1>(grid.y, self.y - steps(z_image, grid.zy), radius, search_row);
    });
  }

  template <class Visit>
  PLESIO_INLINE void search_pencil(const Grid<Real>& grid, std::uint64_t key,
                                   const Probe<Real>& probe, Real half_chord, Real reach,
                                   const Visit& visit) const {
    const Vector3<Real>& from = probe.position;
    const Directory& directory = sorted_.directory;
    grid.x.for_each_image(from.x, half_chord, [&](int image, Real x) {
      visit(directory.first_at(grid, key + grid.x.bin_of(x - half_chord)),
            directory.first_at(grid, key + grid.x.bin_of(x + half_chord) + 1),
            Probe<Real>{{x, from.y, from.z}, probe.image + image * grid.x.image_step, probe.band},
            reach);
    });
  }

  const SortedParticles<Real>& sorted_;
  const Task& task_;
  const Seeker& seeker_;
};

}  // namespace plesio::detail::pairs
