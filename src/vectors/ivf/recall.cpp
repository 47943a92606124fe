#include "vectors/ivf/recall.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <span>
#include <vector>

#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::ivf {
namespace {

using Ids = std::vector<int64_t>;

/// Of two results with sorted rows of k, padding aside.
int64_t ids_in_common(std::span<const int64_t> a, std::span<const int64_t> b, size_t k) {
  int64_t count = 0;
  Ids common;
  for (size_t first = 0; first < a.size(); first += k) {
    common.clear();
    std::ranges::set_intersection(a.subspan(first, k), b.subspan(first, k),
                                  std::back_inserter(common));
    count += std::ssize(common) - std::ranges::count(common, -1);
  }
  return count;
}

std::optional<int64_t> first_to_reach(double wanted, int64_t lists,
                                      const std::function<double(int64_t)>& recall_with) {
  std::map<int64_t, double> known;
  const auto falls_short = [&](int64_t probes) {
    if (!known.contains(probes)) known[probes] = recall_with(probes);
    return known[probes] < wanted;
  };
  for (int64_t probes = 1; falls_short(probes) && probes < lists;)
    probes = smaller(2 * probes, lists);
  // With codes, further lists also bring false neighbors, so recall may peak between those.
  if (known.rbegin()->second < wanted) {
    const int64_t best =
        std::ranges::max_element(known, {}, [](auto point) { return point.second; })->first;
    for (int64_t probes = best / 2 + 1; probes < smaller(2 * best, lists) && falls_short(probes);) {
      probes += 1 + best / 16;
    }
  }
  const auto enough =
      std::ranges::find_if(known, [&](auto point) { return point.second >= wanted; });
  if (enough == known.end()) return std::nullopt;
  const int64_t too_few = enough == known.begin() ? 0 : std::prev(enough)->first;
  return partition_point(too_few + 1, enough->first, falls_short);
}

}  // namespace

std::optional<int64_t> least_probes(const Device& device, const RecallTrial& trial, double recall) {
  const char* call = device.traits().call;
  if (!(recall > 0 && recall <= 1)) {
    fail(call, "recall is ", recall, "; it must be above 0 and at most 1");
  }
  if (trial.k < 1) fail(call, "k is ", trial.k, "; it must be 1 or more");
  if (trial.queries == 0) fail(call, "there are no queries; give some hundreds like those to come");
  if (trial.size == 0) fail(call, "the index is empty; add the vectors first");

  const int64_t k = smaller(trial.k, trial.size);
  const int64_t entries = smaller(trial.queries * k, int64_t{1} << 59);
  const auto memory = device.allocate(entries * sizeof(int64_t), "plesio::ids");
  const VectorViews results{
      .ids = array_of(static_cast<int64_t*>(memory.get()), {trial.queries, k}, k)};
  const auto sorted_rows = [&] {
    Ids ids(entries);
    device.download(ids.data(), memory.get(), ids.size() * sizeof(int64_t));
    for (auto row = ids.begin(); row != ids.end(); row += k) std::sort(row, row + k);
    return ids;
  };

  trial.search_exactly(k, results);
  const Ids exact = sorted_rows();
  const auto total = static_cast<double>(entries - std::ranges::count(exact, -1));
  if (total == 0)
    fail(call, "no query has any neighbor; they must be finite, and some ids allowed");
  return first_to_reach(recall, trial.lists, [&](int64_t probes) {
    trial.search(k, probes, results);
    return static_cast<double>(ids_in_common(exact, sorted_rows(), k)) / total;
  });
}

}  // namespace plesio::detail::ivf
