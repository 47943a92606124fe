// The thresholds of pair searches. They shape the order of a row, so all back ends share them.
#pragma once

namespace plesio::detail::pairs::tuning {

/// Bins along a pencil, for each width of it.
inline constexpr int bins_per_width = 8;
/// At most 2^this pencils across one axis. Longer open axes are folded.
inline constexpr int most_axis_bits = 19;
inline constexpr int directory_entries_per_particle = 4;

/// Each level takes the sizes down to half of its largest; the last takes all the rest.
inline constexpr int most_levels = 8;
/// A level's pencils are widened until the mean particle meets no more than this many.
inline constexpr double most_pencils_per_particle = 32;
/// A row is split until a task spans no more than this many cubes of a pencil's width.
inline constexpr double most_cubes_per_task = 64;
/// A row has at most 2^this parts along y, and as many along z.
inline constexpr int most_split_bits = 6;

/// The filter runs in float while its margin is below this share of a pencil's width.
inline constexpr double largest_float_margin = 1.0 / 1024;

/// A GPU sorts structures of up to this many particles by comparing all with all.
inline constexpr int most_ranked = 512;

/// Native warps search a plain system together if it has this many particles, and its last list had
/// this many neighbors for each. They find the same order as a thread's walk.
inline constexpr int fewest_in_warps = 128;
inline constexpr int fewest_neighbors_in_warps = 24;

/// Up to this many entries, waiting for a list's size costs more than a rare second filling.
inline constexpr int most_filled_early = 1 << 24;

/// A task records no more HitMask sets than this.
inline constexpr int most_cached_masks = 48;

/// Padded rows are whole 32-byte sectors.
inline constexpr int row_alignment = 8;

}  // namespace plesio::detail::pairs::tuning
