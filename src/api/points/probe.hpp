// Above 3 dimensions, how well a tree prunes depends on how many of them the points really fill. A
// probe searches a sample of the queries, and counts those that give up.
#pragma once

#include "runtime/scratch.hpp"
#include "tree/kernels.hpp"

namespace plesio::detail {

struct SampleQueries {
  PLESIO_INLINE void operator()(int64_t i) const {
    const auto position = static_cast<int32_t>((2 * i + 1) * queries / (int64_t{2} * size));
    sample.positions[i] = position;
    gave_up[position] = false;
    if (i == 0) *sample.count = size;
  }

  int32_t queries;
  int32_t size;
  Stragglers sample;
  bool* gave_up;
};

struct JudgeTree : SampleQueries {
  PLESIO_INLINE void operator()(int64_t /*item*/) const {
    int32_t count = 0;
    for (int32_t i = 0; i < size; ++i) count += static_cast<int>(gave_up[sample.positions[i]]);
    *tree_loses = 3 * count > size;
  }

  bool* tree_loses;
};

struct ChooseAllOrNone {
  PLESIO_INLINE void operator()(int64_t position) const { chosen[position] = !*tree_loses; }

  const bool* tree_loses;
  bool* chosen;
};

class Probe {
 public:
  Probe() = default;
  Probe(Carver& carver, int32_t queries) {
    const int32_t size = smaller(queries / 64 + 1, 64);
    steps_ = {{queries,
               size,
               {carver.take<int32_t>(size), carver.take<int32_t>(1)},
               carver.take<bool>(queries)},
              carver.take<bool>(1)};
  }

  /// It writes no results.
  template <class Device, class Scalar>
  void run(const Device& device, KernelArguments<Scalar> arguments, int32_t patience) const {
    device.for_each("plesio::sample_queries", steps_.size, SampleQueries(steps_));
    arguments.launch = Launch::warp_per_query;
    arguments.stragglers = steps_.sample;
    arguments.resumes = true;
    arguments.patience = {.leaves = patience, .gave_up = steps_.gave_up, .only_tries = true};
    search_wide_tree(device, arguments);
    device.for_each("plesio::judge_tree", 1, steps_);
  }

  /// On the device, after `run`.
  const bool* tree_loses() const { return steps_.tree_loses; }

  /// See `KernelArguments::chosen`.
  template <class Device>
  const bool* choose_queries(const Device& device) const {
    device.for_each("plesio::choose_all_or_none", steps_.queries,
                    ChooseAllOrNone{steps_.tree_loses, steps_.gave_up});
    return steps_.gave_up;
  }

 private:
  JudgeTree steps_ = {};
};

}  // namespace plesio::detail
