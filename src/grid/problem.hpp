// The checked arguments of a pair search.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <plesio/detail/grid/rules.hpp>
#include <plesio/detail/point_request.hpp>
#include <plesio/pair_options.hpp>
#include "runtime/arrays.hpp"
#include "runtime/cell.hpp"

namespace plesio::detail::pairs {

inline constexpr int64_t most_types = 1 << 15;

/// What a list must remember of its particles to tell whether later ones are the same.
struct Extent {
  int structures() const { return static_cast<int>(starts.size()); }
  int32_t size_of(int s) const {
    return (s + 1 < structures() ? starts[s + 1] : count) - starts[s];
  }
  int32_t largest_structure() const;
  bool is_periodic() const;
  void leave_out_ghosts();
  /// Moves `unchecked_cells` to `cells`.
  void check_cells(const char* call);

  int32_t count = 0;
  int32_t owned = 0;
  int32_t first_row = 0;
  int32_t end_row = 0;
  int32_t excluded_pairs = 0;
  bool excludes_shifts = false;
  bool has_molecules = false;
  int dimensions = 0;
  Element precision = Element::none;
  /// By structure. There is always at least one.
  std::vector<CellGeometry> cells;
  std::vector<int32_t> starts;
  /// Checking a batch's cells takes a while, so a search does it while its device is busy.
  std::span<const Cell> unchecked_cells;
};

/// Lengths are rounded to the positions' precision.
struct PairProblem : Extent {
  bool is_double() const { return precision == Element::float64; }
  bool has_sizes() const { return sizes.given(); }
  double type_cutoff(int a, int b) const { return type_cutoffs[size_t{1} * a * reach.types + b]; }

  const char* call = nullptr;
  PointSet positions;
  /// Radii or types.
  Array sizes;
  Array ids;
  Array molecules;
  Array excluded;

  /// Without its table, which is below.
  PairReach reach;
  std::vector<double> type_cutoffs;
  bool half = false;
  bool strict = false;
};

/// The largest cutoff, skin or radius: squares of their sums must not overflow.
PLESIO_INLINE double longest_length(Element precision) {
  return precision == Element::float32 ? 1e18 : 1e140;
}

/// The least reach above zero: its square must not underflow.
double shortest_length(Element precision);

/// The unit roundoff.
PLESIO_INLINE double roundoff(Element precision) {
  return epsilon_of(precision) / 2;
}

/// Throws Error, naming the scale, for a length above zero whose square is out of range.
void require_in_range(const char* call, Element precision, const std::string& name, double length);

// Each of these throws Error for arguments that break the contract.
/// Returns it rounded to the precision.
double check_length(const char* call, Element precision, const std::string& name, double length);
void check_positions(const DeviceTraits& device, const PointSet& positions);
/// Returns the number of particles.
int64_t check_count(const char* call, const Array& positions, const ParticleSystem& system);
Extent check_extent(const char* call, const Array& positions, const ParticleSystem& system);
/// The system must have just the arrays that the options need.
void check_arrays(const DeviceTraits& device, const Extent& extent, const ParticleSystem& system,
                  const PairOptions& options);
PairProblem check_problem(const DeviceTraits& device, const PointSet& positions,
                          const ParticleSystem& system, const PairOptions& options);

}  // namespace plesio::detail::pairs
