// The thresholds of pair searches. They shape the order of a row, so all back ends share them.
#pragma once

namespace plesio::detail::pairs::tuning {

/// Bins along a pencil, for each width of it.
inline constexpr int bins_per_width = 8;
/// At most 2^this pencils across one axis. Longer open axes are folded.
inline constexpr int most_axis_bits = 19;
/// The same for a plan on the device, which must sort its keys without knowing how long they are.
inline constexpr int most_axis_bits_on_device = 12;
/// A periodic axis of this many reaches is searched as an open one, if no pair can cross its faces.
inline constexpr double fewest_idle_reaches = 256;
/// Along an axis of more reaches than this, empty space is squeezed out, unless the particles are
/// too few to gain.
inline constexpr double most_reaches_unsqueezed = 4096;
inline constexpr int most_unsqueezed = 64;
inline constexpr int directory_entries_per_particle = 4;

/// Each level takes the sizes down to half of its largest; the last takes all the rest.
inline constexpr int most_levels = 8;
/// A level's pencils are widened until the mean particle meets no more than this many.
inline constexpr double most_pencils_per_particle = 8;
/// A level suits a particle if its reach and its pencils are within these multiples of the
/// particle's own reach. Where too many are not suited, a tree replaces the levels.
inline constexpr double longest_fitting_reach = 4;
inline constexpr double widest_fitting_pencil = 16;
/// The candidates that a few misfits may add, for each particle of the system.
inline constexpr int most_idle_candidates = 64;
/// The particles that tell which types are common, and whether they crowd.
inline constexpr int sampled_types = 1024;
/// Types get a tree if a particle would test this many candidates, and this many for each pair.
inline constexpr int most_idle_by_type = 1024;
inline constexpr int most_candidates_per_pair = 32;
/// A row is split until a task spans no more than this many cubes of a pencil's width.
inline constexpr double most_cubes_per_task = 64;
/// A row has at most 2^this parts along y, and as many along z.
inline constexpr int most_split_bits = 6;

/// The filter runs in float while its margin is below this share of a pencil's width.
inline constexpr double largest_float_margin = 1.0 / 1024;

/// A GPU sorts by comparing all with all if structures have up to this many particles, or on
/// average where it does not know their sizes, and this many in all.
inline constexpr int most_ranked = 512;
inline constexpr int most_ranked_in_all = 1 << 15;
/// A plan on the device sorts in one launch if its directory is this small: about 128 particles.
inline constexpr int most_entries_in_one_launch = 560;

/// Native warps search a plain system together if it has this many particles, and its last list had
/// this many neighbors for each. They find the same order as a thread's walk.
inline constexpr int fewest_in_warps = 128;
inline constexpr int fewest_neighbors_in_warps = 24;

/// A search with a capacity splits the rows of up to this many particles 16 ways: a GPU would
/// otherwise wait for one thread to go through all pencils of a row. It takes more launches, which
/// only a graph makes up for.
inline constexpr int most_split_for_latency = 4096;
/// From this many particles in one structure, the plain kernels repay the wait for a plan on the
/// host.
inline constexpr int fewest_planned_on_host = 1 << 15;

/// Before counting more pairs than this, a search makes sure that there is room for them.
inline constexpr double most_counted_in_vain = 1 << 26;

/// Up to this many entries, waiting for a list's size costs more than a rare second filling.
inline constexpr int most_filled_early = 1 << 24;

/// A task records no more HitMask sets than this.
inline constexpr int most_cached_masks = 48;

/// Padded rows are whole 32-byte sectors.
inline constexpr int row_alignment = 8;

}  // namespace plesio::detail::pairs::tuning
