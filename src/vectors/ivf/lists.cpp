#include "vectors/ivf/lists.hpp"

#include <cmath>
#include <tuple>

#include "vectors/block_copy.hpp"
#include "vectors/ivf/tuning.hpp"

namespace plesio::detail::ivf {
namespace {

constexpr const char* label = "plesio::inverted_lists";

int32_t blocks_of(const IvfList& list, int slots) {
  return static_cast<int32_t>(divide_up(list.size, slots));
}

/// Sets entries aside for the lists that have outgrown theirs, or for all in a new directory. Half
/// of a new one is free, so each entry is moved a bounded number of times on average.
void place_lists(const Device& device, const Allocator& allocator, IvfLists& all, int slots) {
  const auto entries_for = [&](const IvfList& list) {
    return blocks_of(list, slots) + blocks_of(list, slots) / 2;
  };
  int64_t for_all = 0;
  int64_t for_outgrown = 0;
  for (const IvfList& list : all.lists) {
    for_all += entries_for(list);
    if (blocks_of(list, slots) > list.entries) for_outgrown += entries_for(list);
  }
  const bool is_full = for_outgrown > all.entries - all.entries_used;
  if (is_full) {
    all.entries = static_cast<int32_t>(2 * for_all);
    all.entries_used = 0;
    std::tie(all.device_lists, all.directory) =
        allocate_layout(device, allocator, label, all.index, [&](Carver& carver) {
          return std::tuple{carver.take<IvfList>(std::ssize(all.lists)),
                            carver.take<int32_t>(all.entries)};
        });
  }
  for (IvfList& list : all.lists) {
    if (!is_full && blocks_of(list, slots) <= list.entries) continue;
    list.first_entry = all.entries_used;
    list.entries = entries_for(list);
    all.entries_used += list.entries;
  }
}

}  // namespace

std::vector<Growth> grow_lists(const Device& device, const Allocator& allocator, IvfLists& lists,
                               int slots, std::span<const int32_t> starts) {
  lists.lists.resize(starts.size() - 1);
  std::vector<Growth> growth(lists.lists.size());
  for (size_t i = 0; i < growth.size(); ++i) {
    IvfList& list = lists.lists[i];
    growth[i] = {list, {}, lists.blocks_used, starts[i]};
    list.size += starts[i + 1] - starts[i];
    lists.blocks_used += blocks_of(list, slots) - blocks_of(growth[i].before, slots);
    lists.longest_list = larger(lists.longest_list, list.size);
  }
  lists.size += starts.back();
  place_lists(device, allocator, lists, slots);
  for (size_t i = 0; i < growth.size(); ++i) growth[i].after = lists.lists[i];
  return growth;
}

void publish(const Device& device, const IvfLists& lists) {
  const size_t bytes = lists.size == 0 ? 0 : lists.lists.size() * sizeof(IvfList);
  device.upload(lists.device_lists, lists.lists.data(), bytes);
}

void detach(const Device& device, const Allocator& allocator, IvfLists& lists) {
  vectors::copy_block(device, allocator, label, lists.index.memory, lists.index.bytes,
                      lists.device_lists, lists.directory);
}

int64_t usual_list(const IvfLists& lists) {
  return lists.size == 0 ? 1 : divide_up(lists.size, std::ssize(lists.lists));
}

int64_t most_probed(const IvfLists& lists, int32_t probes) {
  return smaller(lists.size, int64_t{probes} * lists.longest_list);
}

int64_t probes_per_seed(int32_t probes) {
  return larger(limits::least_probes_per_seed, static_cast<int64_t>(std::sqrt(probes)));
}

int32_t seed_rows(const IvfLists& lists, int32_t probes, int32_t k) {
  if (k == 0) return 0;
  // A list counts whole once it is begun.
  const int64_t share =
      usual_list(lists) * probes / probes_per_seed(probes) - usual_list(lists) / 2;
  return static_cast<int32_t>(
      smaller(larger(share, limits::seed_rows_per_neighbor * k), lists.size));
}

}  // namespace plesio::detail::ivf
