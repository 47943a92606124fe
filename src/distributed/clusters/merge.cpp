#include "distributed/clusters/merge.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::mpi {
namespace {

using Pair = std::array<int64_t, 2>;

constexpr int64_t no_name = largest<int64_t>;

/// Over the names that it is told of. The least is the root.
class UnionFind {
 public:
  int64_t least(int64_t name) {
    int64_t root = name;
    for (auto up = lesser_.find(root); up != lesser_.end(); up = lesser_.find(root))
      root = up->second;
    while (name != root) name = std::exchange(lesser_[name], root);
    return root;
  }

  void unite(const Pair& names) {
    const auto [low, high] = std::minmax({least(names[0]), least(names[1])});
    if (low != high) lesser_[high] = low;
  }

 private:
  std::unordered_map<int64_t, int64_t> lesser_;
};

class Merge {
 public:
  Merge(Collective& ranks, const Exchange& exchange, const Seams& seams)
      : ranks_(ranks), exchange_(exchange), seams_(seams) {}

  MergedGroups run() {
    offsets_ = offsets_of(ranks_.gather(seams_.owned));
    ranks_.attempt([&] { start(); });
    for (int round = 0; round < 2; ++round) {
      swap_names();
      hear(of_ghosts_, from_owners_);
      hear(of_copies_, from_ghosts_);
    }
    swap_names();
    settle_names();
    number();
    ask_keepers();
    return std::move(merged_);
  }

 private:
  size_t groups() const { return seams_.labels.size(); }
  int64_t own_name(int32_t row) const { return offsets_[ranks_.rank()] + row; }

  int64_t first_name(size_t group) const {
    const int32_t row = seams_.first_rows[group];
    return row >= 0 && row < seams_.owned ? own_name(row) : no_name;
  }

  bool keeps(size_t group) const { return names_[group] == first_name(group); }

  void start() {
    const auto places_of = [&](std::vector<int32_t> labels) {
      for (int32_t& label : labels) {
        if (label >= 0) {
          label = static_cast<int32_t>(std::ranges::lower_bound(seams_.labels, label) -
                                       seams_.labels.begin());
        }
      }
      return labels;
    };
    of_copies_ = places_of(seams_.labels_of_copies);
    of_ghosts_ = places_of(seams_.labels_of_ghosts);
    for (size_t group = 0; group < groups(); ++group) names_.push_back(first_name(group));
    from_owners_.resize(of_ghosts_.size());
    from_ghosts_.resize(of_copies_.size());
  }

  /// A group that starts with a ghost has no name until it hears one, so a copy offers its own.
  void swap_names() {
    std::vector<int64_t> to_ghosts;
    std::vector<int64_t> to_owners;
    ranks_.attempt([&] {
      const auto name_of = [&](int32_t group) { return group < 0 ? no_name : names_[group]; };
      for (size_t copy = 0; copy < of_copies_.size(); ++copy) {
        to_ghosts.push_back(
            std::min(name_of(of_copies_[copy]), own_name(seams_.copied_rows[copy])));
      }
      for (const int32_t group : of_ghosts_) to_owners.push_back(name_of(group));
    });
    exchange_.run(
        {{to_ghosts.data(), seams_.sent, from_owners_.data(), seams_.received, sizeof(int64_t)},
         {to_owners.data(), seams_.received, from_ghosts_.data(), seams_.sent, sizeof(int64_t)}});
  }

  void hear(const std::vector<int32_t>& groups, const std::vector<int64_t>& heard) {
    for (size_t i = 0; i < groups.size(); ++i) {
      if (groups[i] >= 0) names_[groups[i]] = std::min(names_[groups[i]], heard[i]);
    }
  }

  void settle_names() {
    std::vector<Pair> pairs;
    ranks_.attempt([&] {
      for (size_t i = 0; i < of_ghosts_.size(); ++i) {
        if (of_ghosts_[i] >= 0 && names_[of_ghosts_[i]] != from_owners_[i])
          pairs.push_back({names_[of_ghosts_[i]], from_owners_[i]});
      }
      std::ranges::sort(pairs);
      pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    });
    if (ranks_.agree({}, std::ssize(pairs)) == 0) return;
    const std::vector<int64_t> counts = ranks_.gather(std::ssize(pairs));
    const int64_t total = offsets_of(counts).back();
    if (total > max_rows) {
      fail(ranks_.call(), "groups cross between ranks in ", total, " places; there may be ",
           max_rows, ", so give each rank a compact domain");
    }
    std::vector<Pair> all;
    ranks_.attempt([&] { all.resize(total); });
    ranks_.agree();
    ranks_.gather(pairs, counts, all);
    ranks_.attempt([&] {
      UnionFind components;
      for (const Pair& pair : all) components.unite(pair);
      for (int64_t& name : names_) name = components.least(name);
    });
  }

  /// The groups that are kept here stay in their order.
  void number() {
    int32_t given_up = 0;
    ranks_.attempt([&] {
      for (size_t group = 0; group < groups(); ++group) {
        merged_.at_seams.push_back({seams_.labels[group], given_up, 0, seams_.sizes[group]});
        given_up += keeps(group) ? 0 : 1;
      }
      merged_.at_seams.push_back({largest<int32_t>, given_up, 0, 0});
      for (const int32_t group : of_ghosts_) {
        if (group >= 0) --merged_.at_seams[group].size;
      }
    });
    merged_.kept = seams_.groups - given_up;
    const std::vector<int64_t> firsts = offsets_of(ranks_.gather(merged_.kept));
    merged_.first_kept = firsts[ranks_.rank()];
    merged_.count = firsts.back();
    for (MergedGroup& group : merged_.at_seams)
      group.label = merged_.first_kept + group.local_label - group.given_up_before;
  }

  /// Each group that is given up sends its name and its size to the rank that keeps it, which may
  /// be this one, and gets its label back.
  void ask_keepers() {
    std::vector<size_t> askers;
    std::vector<Pair> questions;
    Shares asked;
    ranks_.attempt([&] {
      for (size_t group = 0; group < groups(); ++group) {
        if (keeps(group)) kept_.emplace(names_[group], group);
      }
      for (size_t group = 0; group < groups(); ++group) {
        if (keeps(group)) continue;
        MergedGroup& own = merged_.at_seams[group];
        if (kept_.contains(names_[group])) {
          own.label = answer({names_[group], std::exchange(own.size, 0)});
        } else {
          askers.push_back(group);
        }
      }
      std::ranges::sort(askers, {}, [&](size_t group) { return names_[group]; });
      for (const size_t group : askers) {
        const auto keeper = static_cast<int>(std::ranges::upper_bound(offsets_, names_[group]) -
                                             offsets_.begin() - 1);
        if (asked.empty() || asked.back().rank != keeper)
          asked.push_back({keeper, std::ssize(questions), 0});
        ++asked.back().count;
        questions.push_back({names_[group], std::exchange(merged_.at_seams[group].size, 0)});
      }
    });
    const Shares asking = ranks_.announce(asked);
    std::vector<Pair> heard;
    ranks_.attempt([&] { heard.resize(end_of(asking)); });
    exchange_.run({{questions.data(), asked, heard.data(), asking, sizeof(Pair)}});

    std::vector<int64_t> answers;
    std::vector<int64_t> labels;
    ranks_.attempt([&] {
      for (const Pair& question : heard) answers.push_back(answer(question));
      labels.resize(askers.size());
    });
    exchange_.run({{answers.data(), asking, labels.data(), asked, sizeof(int64_t)}});
    for (size_t i = 0; i < askers.size(); ++i) merged_.at_seams[askers[i]].label = labels[i];
  }

  int64_t answer(const Pair& name_and_size) {
    MergedGroup& group = merged_.at_seams[kept_.at(name_and_size[0])];
    group.size += name_and_size[1];
    return group.label;
  }

  Collective& ranks_;
  const Exchange& exchange_;
  const Seams& seams_;
  std::vector<int64_t> offsets_;  // Of the ranks' points.

  // Here a group is a place in `seams_.labels`.
  std::vector<int32_t> of_copies_;
  std::vector<int32_t> of_ghosts_;
  std::vector<int64_t> from_owners_;
  std::vector<int64_t> from_ghosts_;
  std::vector<int64_t> names_;
  std::unordered_map<int64_t, size_t> kept_;  // By name.
  MergedGroups merged_;
};

}  // namespace

MergedGroups merge_groups(Collective& ranks, const Exchange& exchange, const Seams& seams) {
  return Merge(ranks, exchange, seams).run();
}

}  // namespace plesio::detail::mpi
