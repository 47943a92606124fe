// The kernels of a search in the tree, in their order: packets, their stragglers one by one, and a
// scan for the queries that gave up on the tree.
#pragma once

#include <algorithm>
#include <vector>

#include "api/points/tuning.hpp"
#include "runtime/scratch.hpp"
#include "tree/kernels.hpp"

namespace plesio::detail {

/// The least candidate that may follow what each row holds so far.
template <class Scalar>
struct FindFloors {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    Candidate<Scalar>& floor = floors[row] = Candidate<Scalar>::none();
    const auto index = static_cast<int32_t>(search.rows.indices.get(row, column));
    if (index < 0) return;
    const int32_t cloud = search.queries.cloud_of(row);
    floor = {index + 1,
             search.by_index ? 0
             : search.rows.distances.given()
                 ? search.rows.distances.get(row, column)
                 : search.distance(cloud, row - search.queries.span(cloud).begin, index)};
  }

  SearchParameters<Scalar> search;
  int32_t column;
  Candidate<Scalar>* floors;
};

/// The neighbors that a GPU's packets find in the last of their passes for `kept`. In 3D, one more
/// pass is cheaper than the longest list, unless that is nearly full and comes first.
inline int32_t last_pass(int32_t kept, bool is_wide) {
  if (is_wide || (kept > 56 && kept <= most_kept_in_registers))
    return std::min(kept, most_kept_in_registers);
  return std::min(kept, fewest_in_later_pass);
}

template <class Device, class Scalar>
class TreeWalk {
  static constexpr bool has_passes = !Device::Lanes::is_serial;

 public:
  TreeWalk() = default;

  TreeWalk(Carver& carver, const Choice& choice, int32_t queries, int32_t kept)
      : choice_(choice), queries_(queries) {
    const bool has_packets = choice.plan.launch == Launch::thread_per_query && kept != 0;
    // One step clears the count and the flags that follow it.
    stragglers_ = {
        carver.take<int32_t>(has_packets ? queries : 0),
        carver.take<int32_t>(1 + (may_give_up() ? divide_up(queries, sizeof(int32_t)) : 0)),
        choice.packet_budget};
    floors_ = carver.take<Candidate<Scalar>>(
        has_passes && has_packets && kept > fewest_in_later_pass ? queries : 0);
  }

  bool may_give_up() const { return choice_.fallback.method == Method::brute_force; }

  void run(const Device& device, KernelArguments<Scalar> arguments) const {
    arguments.stragglers = stragglers_;
    if (may_give_up())
      arguments.patience = {choice_.fallback.patience,
                            reinterpret_cast<bool*>(stragglers_.count + 1)};
    if (arguments.launch != Launch::thread_per_query) return finish(device, arguments);

    std::vector<int32_t> ends = {arguments.search.kept};
    while (ends.back() != 0)
      ends.push_back(
          has_passes ? ends.back() - last_pass(ends.back(), arguments.search.metric.is_wide()) : 0);
    arguments.resumes = true;
    for (size_t pass = ends.size() - 1; pass-- > 0;) {
      run_packets(device, arguments, ends[pass + 1], ends[pass]);
      finish(device, arguments);
    }
  }

 private:
  static void search(const Device& device, KernelArguments<Scalar> arguments) {
    arguments.slices = 1;
    arguments.partials = nullptr;
    arguments.search.metric.is_wide() ? search_wide_tree(device, arguments)
                                      : search_tree(device, arguments);
  }

  /// For the columns from `begin` up to `end`.
  void run_packets(const Device& device, KernelArguments<Scalar> arguments, int32_t begin,
                   int32_t end) const {
    if (begin != 0) {
      device.for_each("plesio::find_floors", queries_,
                      FindFloors<Scalar>{arguments.search, begin - 1, floors_});
      arguments.floors = floors_;
      arguments.first_column = begin;
    }
    arguments.guess = choice_.guess * (static_cast<float>(end) + 6) /
                      (static_cast<float>(arguments.search.kept) + 6);
    arguments.search.kept = end - begin;
    arguments.upper_tree = arguments.tree.without_leaves();
    arguments.resumes = false;
    device.clear(stragglers_.count, sizeof(int32_t) + (may_give_up() ? queries_ : 0));
    search(device, arguments);
  }

  /// These write whole rows.
  void finish(const Device& device, KernelArguments<Scalar> arguments) const {
    arguments.launch = Launch::warp_per_query;
    search(device, arguments);

    const bool* gave_up = arguments.patience.gave_up;
    if (!may_give_up() || (Device::is_host && std::count(gave_up, gave_up + queries_, true) == 0))
      return;
    arguments.launch = choice_.fallback.launch;
    arguments.tree = {};
    arguments.resumes = false;
    arguments.patience = {};
    arguments.chosen = gave_up;
    scan_points(device, arguments);
  }

  Choice choice_;
  int32_t queries_ = 0;
  Stragglers stragglers_;
  Candidate<Scalar>* floors_ = nullptr;
};

}  // namespace plesio::detail
