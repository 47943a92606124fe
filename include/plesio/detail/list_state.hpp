// A neighbor list as plain data. It needs no Kokkos header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <plesio/detail/grid/rules.hpp>

namespace plesio::detail::pairs {

/// Entry k of row i is at `start(i) + k * step`, in `indices` and in `images`.
struct Rows {
  PLESIO_INLINE bool is_padded() const { return offsets == nullptr; }
  PLESIO_INLINE std::int64_t start(std::int32_t i) const {
    return is_padded() ? i * row_stride : offsets[i];
  }

  std::int32_t* indices = nullptr;
  /// Null if each pair is its nearest image.
  Image* images = nullptr;
  std::int32_t* counts = nullptr;
  std::int64_t* offsets = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t step = 1;
  std::int32_t width = 0;
  std::int32_t count = 0;
};

/// All that a NeighborList owns.
struct ListState;

struct ListSummary {
  Rows rows;
  std::int64_t pairs = 0;
  std::int64_t builds = 0;
  std::size_t bytes = 0;
  bool is_built = false;
  bool stores_shifts = false;
};

/// Throws Error for a list that was made without any.
const PairOptions& require_options(const char* call, const std::optional<PairOptions>& options);

/// `state` may be null. Rows and pairs are empty unless the list is built.
ListSummary summarize(const ListState* state);

/// Throws Error unless the list is built, in a layout that is padded or not as stated.
ListSummary require_rows(const char* call, const ListState* state, bool padded);

/// A built list, with the cell and the radii as they are now.
struct CurrentList {
  Rows rows;
  Snapshot snapshot;
  PairReach reach;
  /// Only for a single structure. Those of a batch keep their cells.
  Lattice<double> lattice;
  /// Two positions that are nearer than this are each other's nearest image there.
  double surely_nearest = 0;
  const void* radii = nullptr;
  std::int64_t radius_stride = 0;
  int dimensions = 0;
  bool strict = false;
};

/// Throws Error unless the list is built and, for all that the host can see, not stale.
CurrentList current_list(const char* call, const ListState* state, const Array& positions,
                         const ParticleSystem& system, const PairOptions& options);

/// The system for a call that gives none.
class KeptSystem {
 public:
  void keep(const ParticleSystem& system, const Array& positions) {
    system_ = system;
    particles_ = positions.extent[0];
  }

  /// Throws Error if it is not the default, and was given for another number of particles.
  const ParticleSystem& system_for(const char* call, const Array& positions) const;

 private:
  ParticleSystem system_;
  std::int64_t particles_ = 0;
};

}  // namespace plesio::detail::pairs
