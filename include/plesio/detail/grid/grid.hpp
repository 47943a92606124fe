// Particles sorted for a pair search.
//
// Each structure is turned so that its short cell is triangular, and wrapped into the brick on that
// triangle's diagonal, which tiles space as the cell does. So every grid is rectangular. It is cut
// into pencils along x, about one reach wide, and those into short bins. Particles are sorted by
// bin, which makes any stretch of a pencil one contiguous run.
//
// Particles of very different sizes go to different levels, each with grids of its own. Empty bins
// take no memory: a directory with a few entries per particle narrows a search in the sorted keys.
// Where sizes span more scales than levels can serve, or the margin exceeds the reach, a SiteTree
// takes the place of the bins.
//
// Real is the precision of the filter that runs on these copies. It is float whenever the system is
// small enough, whatever the caller's precision, since pairs within `margin` of their reach are
// decided by PairRules.
#pragma once

#include <cmath>
#include <cstdint>
#include <variant>

#include <plesio/detail/grid/rules.hpp>
#include <plesio/detail/grid/site_tree.hpp>

namespace plesio::detail::pairs {

/// No product that bounds a run of bins may be fused: counting and filling must find the same runs.
template <class Real>
PLESIO_INLINE Real steps(int count, Real length) {
  return product(static_cast<Real>(count), length);
}

template <class Real>
struct Axis {
  PLESIO_INLINE int bin_of(Real coordinate) const {
    const Real bin = product(coordinate, inverse_width);
    const Real inside = bin > 0 ? bin : 0;
    return static_cast<int>(inside < last_bin ? inside : last_bin);
  }

  PLESIO_INLINE int image_of(Real coordinate) const {
    return static_cast<int>(std::floor(coordinate * inverse_period));
  }

  /// Calls `body(image, coordinate in that image)` for each image that is within `radius`.
  template <class Body>
  PLESIO_INLINE void for_each_image(Real coordinate, Real radius, const Body& body) const {
    const int last_image = image_of(coordinate + radius);
    PLESIO_UNROLL_BY(1)
    for (int image = image_of(coordinate - radius); image <= last_image; ++image) {
      body(image, coordinate - steps(image, period));
    }
  }

  /// These two are zero for an open axis.
  Real period;
  Real inverse_period;
  Real width;
  Real inverse_width;
  Real last_bin;
  std::int32_t bins;
  /// What one period adds to an Image.
  Image image_step;
};

template <class Real>
struct Grid {
  PLESIO_INLINE std::uint64_t pencil_key(int row, int layer) const {
    const auto pencil = static_cast<std::int64_t>(layer) * y.bins + row;
    return first_key + static_cast<std::uint64_t>(pencil * x.bins);
  }

  Axis<Real> x, y, z;
  /// The parts of the period of y along x, and of the period of z along x and y.
  Real yx, zx, zy;
  /// Bounds how far the filter's distances are from the contract's. If an open axis was too long
  /// and has a period of convenience, it exceeds the reach: near sites may then be far apart.
  Real margin;
  /// Bounds the filter's rounding, plus how far a site may lie outside its bin.
  Real bin_margin;
  /// The directory's entry for a key is `first_entry + (key >> shift)`.
  int shift;
  std::int64_t first_entry;
  std::uint64_t first_key;
};

struct Directory {
  /// The place of the first particle whose key is at least `key`.
  template <class Real>
  PLESIO_INLINE std::int32_t first_at(const Grid<Real>& grid, std::uint64_t key) const {
    const std::int32_t* bucket =
        places + (grid.first_entry + static_cast<std::int64_t>(key >> grid.shift));
    return grid.shift == 0 ? bucket[0] : lower_bound(keys, bucket[0], bucket[1], key);
  }

  /// Each entry is `first_at` its least key.
  std::int32_t* places;
  const std::uint64_t* keys;
};

template <class Real>
struct alignas(16) Site {
  Real x, y, z;
  std::int32_t index;
};

/// A radius or a type in place of the index, so that a GPU needs one load to test a candidate.
template <class Real>
struct alignas(16) SizedSite {
  Real x, y, z;
  Real size;
};

/// The sorted particles: one array per member for a CPU's vector lanes, whole Sites for a GPU.
template <class Real>
struct Sites {
  /// Zeroed sites at the end, so that a batch may read past its run.
  static constexpr int padding = 16;

  template <bool OnHost>
  PLESIO_INLINE Site<Real> load(std::int64_t place) const {
    if constexpr (OnHost) {
      return {x[place], y[place], z[place], indices[place]};
    } else {
      return whole[place];
    }
  }

  PLESIO_INLINE std::int32_t index_at(std::int64_t place) const {
    return indices != nullptr ? indices[place] : whole[place].index;
  }

  Site<Real>* whole;
  Real *x, *y, *z;
  /// A GPU has these only with `sized`.
  std::int32_t* indices;
  /// Both are null with a single cutoff.
  SizedSite<Real>* sized;
  Real* sizes;
};

/// Particles within a factor of two in size. Where their rows span many pencils, each row is shared
/// out between 2^(y_bits + z_bits) tasks.
struct Level {
  std::int64_t first_task;
  double largest_radius;
  std::int32_t first_place;
  int y_bits;
  int z_bits;
};

/// One particle's row, or a part of it.
struct Task {
  PLESIO_INLINE int parts() const { return 1 << (y_bits + z_bits); }

  std::int32_t place;
  int part = 0;
  int y_bits = 0;
  int z_bits = 0;
  /// Among the threads that share the task.
  int lane = 0;
};

template <class Real>
struct SortedParticles {
  PLESIO_INLINE Task task(std::int64_t number) const {
    if (!splits_rows) return {static_cast<std::int32_t>(number)};
    const Level* level = levels + level_count - 1;
    while (level->first_task > number) --level;
    const int bits = level->y_bits + level->z_bits;
    const std::int64_t within = number - level->first_task;
    return {level->first_place + static_cast<std::int32_t>(within >> bits),
            static_cast<int>(within & ((1 << bits) - 1)), level->y_bits, level->z_bits};
  }

  Sites<Real> sites;
  Directory directory;
  SiteTree<Real> tree;
  Grid<Real> first_grid;
  /// [level][structure]
  const Grid<Real>* grids;
  /// From the largest particles to the smallest.
  const Level* levels;
  /// [type][other type, then level], with the skin.
  const Real* type_reaches;
  std::int64_t tasks;
  /// With the skin.
  Real cutoff;
  Real skin;
  Real relative_skin;
  int level_count;
  bool splits_rows;
  /// One grid, one cutoff, no images and no filter but the distance: the case with its own kernels.
  bool is_plain;
  Exclusions exclusions;
  PairRules rules;
  /// A copy in the device's memory: taking the address of a kernel's argument would copy it all.
  const PairRules* stored_rules;
};

using AnySortedParticles = std::variant<SortedParticles<float>, SortedParticles<double>>;

}  // namespace plesio::detail::pairs
