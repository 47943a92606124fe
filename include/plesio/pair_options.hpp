// What pair searches take and give. It needs no Kokkos header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <plesio/cell.hpp>
#include <plesio/detail/lattice.hpp>
#include <plesio/detail/owner.hpp>
#include <plesio/options.hpp>

namespace plesio {

/// How two particles' radii give the reach of their pair.
enum class Radii {
  none,
  sum,     ///< Spheres that touch, as in DEM.
  larger,  ///< Either one reaches the other, as in SPH.
  own,     ///< That of i alone, as in SPH's gather step. A pair may then be in only one row.
};

/// How a NeighborList stores its rows.
enum class RowLayout {
  compressed,    ///< One row after another (CSR).
  row_major,     ///< Rows of one width, padded with -1.
  column_major,  ///< The same with entry k of all rows side by side, as LAMMPS reads it on GPUs.
};

/// Which pairs count. Give their reach in one of three ways: `cutoff`, `radii` or `type_cutoffs`.
/// A pair counts when d² <= reach², all in the positions' precision.
struct PairOptions {
  double cutoff = 0;
  /// Takes the reach from `ParticleSystem::radii`.
  Radii radii = Radii::none;
  /// Takes the reach from this symmetric table, by `ParticleSystem::types`.
  std::vector<std::vector<double>> type_cutoffs = {};
  /// A list stores pairs up to this much beyond their reach, so that it outlasts motion. It never
  /// changes which pairs a callback gets.
  double skin = 0;
  /// With `radii`: a further skin, as a share of the pair's larger radius, or of the sum for
  /// `Radii::sum`. Each particle may then move in proportion to its own radius.
  double relative_skin = 0;
  /// Keeps i < j, and of a particle's own images those with a lexicographically positive shift.
  bool half = false;
  /// Tests d² < reach² instead, as ASE, vesin and matscipy do.
  bool strict = false;
  /// With `half`: keeps an owned-ghost pair on only one of its two ranks, chosen by
  /// `ParticleSystem::ids`. Otherwise both ranks keep it.
  bool newton = false;
  /// Lists only.
  RowLayout layout = RowLayout::compressed;
  /// Lists only. Orders each row by (j, shift). Without it the order is unspecified, but the same
  /// on every run and back end.
  bool sort_rows = false;
  /// Lists only. Rows that need more memory than this are an error.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
  Backend backend = Backend::automatic;
  /// Where temporaries come from. Without one, a list keeps its own and other calls allocate.
  Workspace* workspace = nullptr;
};

/// Independent structures, packed one after another. It holds its own copies of both arrays.
struct Structures {
  /// Structure s is the particles from `offsets[s]` up to `offsets[s + 1]`. Offsets start at 0,
  /// never fall, and end at the number of particles.
  std::vector<std::int64_t> offsets = {};
  /// One for each structure.
  std::vector<Cell> cells = {};
};

/// The particles from `begin` up to `end`.
struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// All that is known about the particles besides their positions. It holds the Views that it is
/// given, as a copy of each would. One that the options have no use for is an error.
struct ParticleSystem {
  Cell cell = {};
  /// A View [particle] in the positions' precision, for `PairOptions::radii`.
  detail::HeldArray radii = {};
  /// A View [particle] of integers, from 0, for `PairOptions::type_cutoffs`.
  detail::HeldArray types = {};
  /// The first `owned` particles have rows. The rest are ghosts, which are only neighbors.
  std::optional<std::int64_t> owned = {};
  /// How many particles there are, if the positions and the other Views have room for more.
  std::optional<std::int64_t> count = {};
  /// Searches only for these owned particles. Their rows are what they would be anyway, earlier
  /// rows are empty, and there are no later ones.
  std::optional<RowRange> rows = {};
  /// A View [particle] of integers that are the same on every rank, for `PairOptions::newton`.
  detail::HeldArray ids = {};
  /// A View [pair][2] of particle indices, in any order. No image of such a pair counts.
  /// Up to three more columns name the Shift of the only image that is excluded.
  detail::HeldArray excluded = {};
  /// A View [particle] of integers. Particles with the same one are no pair, unless it is negative.
  detail::HeldArray molecules = {};
  /// In place of `cell`: many structures in one call. Indices count through all of them.
  Structures structures = {};
};

/// Particle i and one image of particle j.
template <class Scalar>
struct Pair {
  std::int32_t i = 0;
  std::int32_t j = 0;
  Shift shift;
  /// From i to that image. See Shift.
  Vector3<Scalar> displacement;
  Scalar squared_distance = 0;
};

}  // namespace plesio
