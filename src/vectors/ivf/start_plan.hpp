// The host's part in the start of k-means: which vectors to draw, and which clusters to merge. It
// works in a fixed order on exact searches' results, so every back end gets the same plan.
#pragma once

#include <span>
#include <vector>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::ivf {

/// Draws distinct vectors as candidates in rounds: first k evenly, and then each with a chance in
/// proportion to its error against the candidates so far.
class Candidates {
 public:
  Candidates(int64_t vectors, int32_t k, uint64_t seed);

  /// No more than this are ever drawn.
  int64_t most() const;
  int32_t count() const { return count_; }

  /// The rows of the next round's candidates, or none after the last round.
  std::vector<int32_t> draw();

  /// Takes the best of that round's candidates, and its error, for the vectors from `first` on.
  void offer(int64_t first, std::span<const int32_t> labels, std::span<const float> errors);

  /// Each vector's best candidate of all rounds.
  const std::vector<int32_t>& labels() const { return labels_; }

 private:
  std::vector<int32_t> draw_by_error(uint64_t seed) const;

  int32_t k_;
  int32_t draws_;  // In each round but the first.
  uint64_t seed_;
  int rounds_ = 0;
  int full_rounds_ = 0;
  int32_t count_ = 0;
  int32_t first_of_round_ = 0;
  std::vector<int32_t> labels_;
  std::vector<float> errors_;
};

/// An old cluster's part in a merged one's mean.
struct Member {
  int32_t cluster;
  double share;
};

/// New cluster i is made of the members from `starts[i]` up to `starts[i + 1]`.
struct Merges {
  std::vector<int32_t> starts;
  std::vector<Member> members;
  std::vector<double> weights;
};

/// One round of merging toward k clusters: at least one merge, and none too many. `nearest` and
/// `distances` hold the two nearest centers of each, of which one may be its own.
Merges plan_merges(std::span<const double> weights, std::span<const int32_t> nearest,
                   std::span<const float> distances, int32_t k);

}  // namespace plesio::detail::ivf
