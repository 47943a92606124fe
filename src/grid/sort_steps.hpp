// The kernels that sort_particles.hpp launches.
#pragma once

#include "grid/input.hpp"
#include "grid/squeeze.hpp"

namespace plesio::detail::pairs {

/// Where each particle of a snapshot belongs.
template <class Real>
struct Locator {
  struct Location {
    Site<Real> site;
    Shift wraps;
    uint64_t key;
  };

  PLESIO_INLINE Location operator()(int32_t i, const Vector3<double>& position, double size) const {
    const int structure = snapshot.structure_of(i);
    const int64_t level = has_levels ? classes.level_of(classes.of_size(size)) : 0;
    const Grid<Real>& grid = grids[level * snapshot.structures + structure];
    const Frame::Placed placed =
        frames[structure].place(squeezed.positions != nullptr ? squeezed.positions[i] : position);
    const Shift wraps =
        squeezed.wraps != nullptr ? plus(placed.wraps, squeezed.wraps[i]) : placed.wraps;
    const Vector3<Real> p = vector_cast<Real>(placed.position);
    const uint64_t pencil = grid.pencil_key(grid.y.bin_of(p.y), grid.z.bin_of(p.z));
    return {{p.x, p.y, p.z, i}, snapshot.to_given(structure, wraps), pencil + grid.x.bin_of(p.x)};
  }

  PLESIO_INLINE Location operator()(int32_t i) const {
    return (*this)(i, snapshot.positions[i], snapshot.size<double>(i));
  }

  /// What is sorted: as much of a key as fits above the particle's index.
  PLESIO_INLINE uint64_t item(uint64_t key, int32_t i) const { return key << index_bits | i; }

  PLESIO_INLINE int32_t index_in(uint64_t item) const {
    return static_cast<int32_t>(item & ((uint64_t{1} << index_bits) - 1));
  }

  Snapshot snapshot;
  SizeClasses classes;
  const Frame* frames;
  const Grid<Real>* grids;
  int index_bits;
  bool has_levels;
  Squeezed squeezed;
};

template <class Real>
struct TakeSnapshot {
  PLESIO_INLINE void operator()(int64_t i) const {
    const Vector3<double> position = input.position(i);
    const double size = input.size(i);
    const auto location = locate(static_cast<int32_t>(i), position, size);
    items[i] = locate.item(location.key, location.site.index);

    const Snapshot& snapshot = locate.snapshot;
    snapshot.positions[i] = position;
    if (snapshot.wraps != nullptr) snapshot.wraps[i] = location.wraps;
    if (snapshot.sizes != nullptr) snapshot.sizes[i] = size;
    ids.copy(i);
    molecules.copy(i);
  }

  Locator<Real> locate;
  ParticleInput input;
  uint64_t* items;
  KeptLabels ids;
  KeptLabels molecules;
};

/// Keys too long to share a word with an index are sorted in two rounds, low bits first.
template <class Real>
struct TakeHighBits {
  PLESIO_INLINE void operator()(int64_t place) const {
    const int32_t i = locate.index_in(items[place]);
    items[place] = locate.item(locate(i).key >> (64 - locate.index_bits), i);
  }

  Locator<Real> locate;
  uint64_t* items;
};

/// Writes the sites and their padding, and turns the sorted items into bare keys.
template <class Real>
struct GatherSites {
  PLESIO_INLINE void operator()(int64_t place) const {
    Site<Real> site{};
    if (place < count) {
      const auto location = locate(locate.index_in(items[place]));
      site = location.site;
      items[place] = location.key;
    }
    const auto size = [&] { return locate.snapshot.template size<Real>(site.index); };
    if (sites.sized != nullptr) sites.sized[place] = {site.x, site.y, site.z, size()};
    if (sites.sizes != nullptr) sites.sizes[place] = size();
    if (sites.indices != nullptr) sites.indices[place] = site.index;
    if (sites.whole != nullptr) {
      sites.whole[place] = site;
    } else {
      sites.x[place] = site.x;
      sites.y[place] = site.y;
      sites.z[place] = site.z;
    }
  }

  Locator<Real> locate;
  Sites<Real> sites;
  uint64_t* items;
  int32_t count;
};

/// Each step searches for its first entry, then walks on to the next ones.
struct FillDirectory {
  PLESIO_INLINE void operator()(int64_t step) const {
    const int64_t first = step * entries_per_step;
    int32_t place = lower_bound(directory.keys, 0, count, key_of(first));
    directory.places[first] = place;
    for (int64_t entry = first + 1; entry < smaller(first + entries_per_step, entries); ++entry) {
      while (place < count && directory.keys[place] < key_of(entry)) ++place;
      directory.places[entry] = place;
    }
  }

  PLESIO_INLINE uint64_t key_of(int64_t entry) const {
    return static_cast<uint64_t>(entry) << shift;
  }

  Directory directory;
  int64_t entries;
  int32_t count;
  int shift;
  int entries_per_step;
};

}  // namespace plesio::detail::pairs
