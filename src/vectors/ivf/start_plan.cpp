#include "vectors/ivf/start_plan.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "vectors/ivf/picks.hpp"

namespace plesio::detail::ivf {
namespace {

/// A round of k / 2 draws finds most of the clusters that are still without a candidate, and more
/// surely the fewer they are.
constexpr int wanted_full_rounds = 4;
constexpr int32_t fewest_draws = 16;
/// A round is not full if a few outliers took half of its draws. Each of their scales costs one.
constexpr int most_short_rounds = 12;

/// Merging `from` into `to` adds `cost` to the error.
struct Edge {
  bool operator<(const Edge& other) const {
    return std::tie(cost, from, to) < std::tie(other.cost, other.from, other.to);
  }

  double cost;
  int32_t from;
  int32_t to;
};

/// Each cluster's merge with its nearest, at Ward's cost. The lighter joins the heavier: many may
/// join one in a round, and a light one among heavy ones must not draw those together.
std::vector<Edge> edges_of(std::span<const double> weights, std::span<const int32_t> nearest,
                           std::span<const float> distances) {
  std::vector<Edge> edges(weights.size());
  for (int32_t i = 0; i < std::ssize(weights); ++i) {
    const int64_t place = int64_t{2} * i + (nearest[int64_t{2} * i] == i ? 1 : 0);
    const int32_t j = nearest[place];
    const double total = weights[i] + weights[j];
    const double cost = total == 0 ? 0 : weights[i] * weights[j] / total * distances[place];
    edges[i] = weights[i] <= weights[j] ? Edge{cost, i, j} : Edge{cost, j, i};
  }
  return edges;
}

/// The cluster that each joins, which is itself if it stays.
///
/// Only as many of the cheapest edges are tried as there are clusters too many. More clusters than
/// that share a true cluster with another, so edges between distant true clusters are never tried.
std::vector<int32_t> choose_targets(std::vector<Edge> edges, int32_t k) {
  std::vector<int32_t> targets(edges.size());
  std::iota(targets.begin(), targets.end(), 0);
  std::vector<bool> has_grown(edges.size());
  std::nth_element(edges.begin(), edges.end() - k, edges.end());
  edges.resize(edges.size() - k);
  std::sort(edges.begin(), edges.end());
  for (const auto& [cost, from, to] : edges) {
    if (has_grown[from] || targets[from] != from || targets[to] != to) continue;
    targets[from] = to;
    has_grown[to] = true;
  }
  return targets;
}

}  // namespace

Candidates::Candidates(int64_t vectors, int32_t k, uint64_t seed)
    : k_(k),
      draws_(larger(k / 2, fewest_draws)),
      seed_(seed),
      labels_(vectors),
      errors_(vectors, infinity<float>) {}

int64_t Candidates::most() const {
  return smaller<int64_t>(std::ssize(labels_),
                          k_ + int64_t{draws_} * (wanted_full_rounds + most_short_rounds / 2));
}

std::vector<int32_t> Candidates::draw() {
  const uint64_t seed = random_bits(seed_, rounds_);
  std::vector<int32_t> rows;
  if (rounds_ == 0) {
    const Picks picks{std::ssize(labels_), k_, seed};
    for (int32_t i = 0; i < k_; ++i) rows.push_back(static_cast<int32_t>(picks[i]));
  } else if (full_rounds_ < wanted_full_rounds && rounds_ - full_rounds_ <= most_short_rounds) {
    rows = draw_by_error(seed);
    if (std::ssize(rows) > draws_ / 2) ++full_rounds_;
  }
  ++rounds_;
  first_of_round_ = count_;
  for (const int32_t row : rows) {
    // By inner product its error need not round to zero, and it must not be drawn again.
    errors_[row] = 0;
    labels_[row] = count_++;
  }
  return rows;
}

/// The errors are laid end to end, and one draw falls into each of equal stretches.
std::vector<int32_t> Candidates::draw_by_error(uint64_t seed) const {
  const double stretch = std::accumulate(errors_.begin(), errors_.end(), 0.0) / draws_;
  const auto position = [&](int32_t draw) {
    if (draw == draws_) return infinity<double>;
    return (draw + static_cast<double>(random_bits(seed, draw) >> 40) / 0x1p24) * stretch;
  };
  std::vector<int32_t> rows;
  int32_t drawn = 0;
  double next = position(drawn);
  double reached = 0;
  for (int32_t row = 0; row < std::ssize(errors_); ++row) {
    reached += errors_[row];
    if (next < reached) rows.push_back(row);
    while (next < reached) next = position(++drawn);
  }
  return rows;
}

void Candidates::offer(int64_t first, std::span<const int32_t> labels,
                       std::span<const float> errors) {
  for (int64_t i = 0; i < std::ssize(labels); ++i) {
    if (errors[i] >= errors_[first + i]) continue;
    errors_[first + i] = errors[i];
    labels_[first + i] = first_of_round_ + labels[i];
  }
}

Merges plan_merges(std::span<const double> weights, std::span<const int32_t> nearest,
                   std::span<const float> distances, int32_t k) {
  const std::vector<int32_t> targets = choose_targets(edges_of(weights, nearest, distances), k);
  const auto count = static_cast<int32_t>(targets.size());
  std::vector<int32_t> sizes(count);
  std::vector<double> totals(count);
  for (int32_t i = 0; i < count; ++i) {
    ++sizes[targets[i]];
    totals[targets[i]] += weights[i];
  }

  Merges merges{.starts = {0}, .members = std::vector<Member>(count), .weights = {}};
  std::vector<int32_t> next_places(count);
  for (int32_t i = 0; i < count; ++i) {
    if (targets[i] != i) continue;
    next_places[i] = merges.starts.back();
    merges.starts.push_back(next_places[i] + sizes[i]);
    merges.weights.push_back(totals[i]);
  }
  for (int32_t i = 0; i < count; ++i) {
    const int32_t target = targets[i];
    const double share = totals[target] > 0 ? weights[i] / totals[target] : 1.0 / sizes[target];
    merges.members[next_places[target]++] = {i, share};
  }
  return merges;
}

}  // namespace plesio::detail::ivf
