#pragma once

#include <plesio/detail/list_state.hpp>
#include <plesio/workspace.hpp>
#include "grid/input.hpp"
#include "grid/problem.hpp"
#include "grid/rounding.hpp"

namespace plesio::detail::pairs {

struct ListState {
  size_t entry_bytes() const { return sizeof(int32_t) + (needs_images ? sizeof(Image) : 0); }

  /// Used when the caller gives no workspace.
  Workspace temporaries;
  /// The snapshot, the tables and what is kept for each row.
  Workspace particles;
  Workspace entries;
  /// The width that padded rows try first.
  int32_t next_width = 0;
  int64_t builds = 0;

  /// The rest has a meaning only while this is set.
  bool is_built = false;
  DeviceTraits device;
  Extent extent;
  PairRules rules;
  /// In the caller's order.
  ExcludedPair* excluded = nullptr;
  Rows rows;
  int64_t pairs = 0;
  // These are as in GridPlan.
  bool needs_images = false;
  double largest_reach = 0;
  Rounding rounding;
};

/// What keeps a list built for `then` from serving `now`, whatever the motion; or null.
const char* mismatch(const Extent& then, const Extent& now);

bool same_vectors(const CellGeometry& a, const CellGeometry& b);

/// Makes room for `entries` in `rows`. Throws Error, stating the size, if there is none.
/// `pairs` and `is_exact` are for that message.
void allocate_entries(const Device& device, ListState& state, size_t max_bytes, double entries,
                      double pairs, bool is_exact, Rows& rows);

}  // namespace plesio::detail::pairs
