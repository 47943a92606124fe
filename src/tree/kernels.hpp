// The tree engine: a 32-ary tree over points in up to 16 dimensions, and brute force in any number.
//
// A search joins a source of candidates to a collector, under one of two schedules. In packets/,
// each lane has a query of its own. In single/, all lanes serve one query. A CPU runs them through
// simd/, which also has packets of its own for the best k. This file names the
// kernels that result, and what they are given.
#pragma once

#include <plesio/detail/point_request.hpp>
#include <plesio/detail/search/matches.hpp>
#include "tree/keyed_tree.hpp"
#include "tree/parameters.hpp"
#include "tree/workers.hpp"

namespace plesio::detail {

/// A packet whose queries lie far apart, or far from the points, can be led through most of the
/// tree. After `budget` steps it gives up and lists its queries here, to be searched one by one.
struct Stragglers {
  int32_t* positions = nullptr;
  int32_t* count = nullptr;
  int32_t budget = 0;
};

/// Where boxes prune so little that another method is faster, a query's lanes give up on the tree.
struct Patience {
  int32_t leaves = 0;       // That cost as much as the other method does. Zero for no limit.
  bool* gave_up = nullptr;  // By position.
  bool only_tries = false;  // No query writes its row.
};

template <class Scalar>
struct KernelArguments {
  /// The queries that the kernel is to search.
  PLESIO_INLINE int32_t query_count() const {
    return resumes ? *stragglers.count : search.queries.rows;
  }

  PLESIO_INLINE int32_t position(int64_t item) const {
    return resumes ? stragglers.positions[item] : static_cast<int32_t>(item);
  }

  PLESIO_INLINE bool is_chosen(int64_t position) const {
    return chosen == nullptr || chosen[position];
  }

  PLESIO_INLINE Query<Scalar> query(int32_t position) const {
    return is_chosen(position) ? search.query(position, sorted_queries) : Query<Scalar>::idle();
  }

  PLESIO_INLINE bool is_self_search() const { return sorted_queries == tree.points; }

  /// The rows of a cloud that one slice scans.
  PLESIO_INLINE Span slice_of(int32_t size, int32_t slice) const {
    const int64_t share = divide_up(divide_up(size, slices), fanout) * fanout;
    const int64_t begin = smaller<int64_t>(slice * share, size);
    return {static_cast<int32_t>(begin), static_cast<int32_t>(smaller(share, size - begin))};
  }

  /// A query's j-th best in one slice.
  PLESIO_INLINE Candidate<Scalar>& partial(int32_t row, int32_t j, int32_t slice) const {
    return partials[(int64_t{row} * search.kept + j) * slices + slice];
  }

  /// What a scan takes on one of a CPU's threads. Zero for the tree, whose cost nobody knows.
  double scan_nanoseconds() const {
    const double pairs = static_cast<double>(search.queries.rows) * search.points.likely_size;
    return tree.points != nullptr ? 0 : pairs * search.points.dimensions / 8;
  }

  SearchShape shape() const {
    return {search.queries.rows, search.points.dimensions, search.kept, slices, sizeof(Scalar)};
  }

  SearchParameters<Scalar> search;
  Launch launch = Launch::automatic;
  std::byte* spill = nullptr;  // See WorkerNeed.

  KeyedTree<Scalar> tree;
  Tree<Scalar> upper_tree;  // `tree.without_leaves()`, for packets.
  const Point<Scalar>* sorted_queries = nullptr;
  Stragglers stragglers;
  /// A packet first looks no farther than this many times the variance of its home leaf, and looks
  /// again for the queries that found too few. Zero for no such guess.
  float guess = 0;
  bool resumes = false;  // Searches the stragglers only.
  Patience patience;
  /// For a later pass of packets, which goes on from `first_column` with no candidate below its
  /// row's floor.
  const Candidate<Scalar>* floors = nullptr;
  int32_t first_column = 0;
  /// If given, the positions to search. All kernels heed it but those for 3D packets in the tree.
  const bool* chosen = nullptr;

  int32_t slices = 1;
  Candidate<Scalar>* partials = nullptr;  // Under Launch::split_points only.
};

template <class Scalar>
struct ImageArguments;

// These are compiled for each Device, in float and double.

template <class Device, class Scalar>
void search_tree(const Device& device, const KernelArguments<Scalar>& arguments);

/// Under a wide metric.
template <class Device, class Scalar>
void search_wide_tree(const Device& device, const KernelArguments<Scalar>& arguments);

template <class Device, class Scalar>
void scan_points(const Device& device, const KernelArguments<Scalar>& arguments);

template <class Device, class Scalar>
void search_images(const Device& device, const ImageArguments<Scalar>& arguments);

template <class Device, class Scalar>
struct MatchKernels {
  /// Counts the matches, or lists them in no order.
  static void collect(const Device& device, const MatchSearch<Scalar>& matches,
                      const SearchParameters<Scalar>& search);

  /// Puts each list in order, and measures it.
  static void finish_lists(const Device& device, const MatchSearch<Scalar>& matches,
                           const SearchParameters<Scalar>& search, bool are_sorted);

  static void call_back(const Device& device, const MatchSearch<Scalar>& matches,
                        const Callback<Scalar>& callback);
};

}  // namespace plesio::detail
