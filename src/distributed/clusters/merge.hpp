// Joins the groups that ranks have found among their points and ghosts. It works on the host, and
// only on the groups that hold a ghost, or a point that is a ghost elsewhere.
//
// Such a group is named by the least point that it knows to be in its component. Two exchanges
// between neighbors settle all but the most extended. Any names that still differ across a
// boundary then go to all ranks, so the number of rounds is fixed.
#pragma once

#include "distributed/exchange.hpp"

namespace plesio::detail::mpi {

/// Where the ranks' groups meet. A label is one of this rank's own, or -1 for a point that is not
/// core.
struct Seams {
  Shares sent;
  Shares received;
  std::vector<int32_t> copied_rows;  // These two in the order of `sent`.
  std::vector<int32_t> labels_of_copies;
  std::vector<int32_t> labels_of_ghosts;

  /// Each label that those have, ascending, with the rows of its first point and its size. Rows
  /// count from the first owned one.
  std::vector<int32_t> labels;
  std::vector<int32_t> first_rows;
  std::vector<int32_t> sizes;

  int64_t owned = 0;
  int32_t groups = 0;  // All of this rank's.
};

/// What became of one of those labels. A last entry follows them all.
struct MergedGroup {
  int32_t local_label;
  int32_t given_up_before;  // How many earlier labels went to groups that are kept otherwise.
  int64_t label;
  int64_t size;  // Zero unless it is kept as this one.
};

struct MergedGroups {
  std::vector<MergedGroup> at_seams;
  int64_t first_kept = 0;
  int64_t kept = 0;
  int64_t count = 0;
};

/// Collective. `exchange` moves host memory.
MergedGroups merge_groups(Collective& ranks, const Exchange& exchange, const Seams& seams);

}  // namespace plesio::detail::mpi
