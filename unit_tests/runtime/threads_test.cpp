// How a host shares out loops, sorts and scans.
#include <gmock/gmock.h>
#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/host_steps.hpp"
#include "runtime/simd/instruction_sets.hpp"
#include "support/eager_threads.hpp"
#include "support/random.hpp"

namespace plesio::test {
namespace {

using detail::HostLoop;
using detail::Load;
using std::int64_t;

TEST(HostLoop, RunsEachItemOnceOnAWorkerOfItsOwn) {
  const EagerThreads threads(5);
  for (const int64_t count : {0, 1, 2, 7, 1000, 100'003}) {
    for (const Load& load : {Load{}, Load{1e6}, Load{1e6, 2}, Load{0, 1}}) {
      std::vector<int> visits(count);
      std::vector<std::atomic<int>> inside(std::min<int64_t>(load.most_workers, threads.count()));
      std::atomic<int> overlaps = 0;
      const auto piece = [&](int worker, int64_t first, int64_t end) {
        overlaps += inside.at(worker)++;
        for (int64_t i = first; i < end; ++i) ++visits[i];
        --inside[worker];
      };
      HostLoop(threads, {})(count, piece, load);
      EXPECT_EQ(std::ranges::count(visits, 1), count);
      EXPECT_EQ(overlaps, 0);
    }
  }
  EXPECT_GT(threads.runs(), 0);
}

TEST(HostLoop, WakesThreadsOnlyForEnoughWork) {
  constexpr double minute = 60e9;
  const EagerThreads threads(4, minute);
  const HostLoop loop(threads, {});
  const auto nothing = [](int, int64_t, int64_t) {};
  loop(1000, nothing);
  loop(1000, nothing, {.nanoseconds = minute});
  loop(1, nothing, {.nanoseconds = 100 * minute});
  EXPECT_EQ(threads.runs(), 0);
  loop(1000, nothing, {.nanoseconds = 100 * minute});
  EXPECT_EQ(threads.runs(), 1);
}

TEST(HostLoop, SkipsWhatIsLeftOnceStopped) {
  for (const int count : {1, 3}) {
    const EagerThreads threads(count);
    std::atomic<bool> flag = false;
    std::atomic<int64_t> done = 0;
    const auto piece = [&](int, int64_t first, int64_t end) { flag = (done += end - first) > 0; };
    EXPECT_THROW(HostLoop(threads, detail::StopFlag(flag))(10'000, piece, {1e9}), detail::Stopped);
    EXPECT_LT(done, 1000);
  }
}

TEST(HostSteps, SortScanAndCopyInUnevenShares) {
  constexpr int count = 100'003;
  const EagerThreads threads(5);
  const HostLoop loop(threads, {});
  std::vector<int64_t> spare(detail::host_spare_bytes(threads.count(), count) / sizeof(int64_t));
  Random random(0);
  std::vector<std::uint64_t> keys(count), other(count);
  for (std::uint64_t& key : keys) key = random.bits() >> 24;

  std::vector<std::uint64_t> sorted = keys;
  std::ranges::stable_sort(sorted, {}, [](std::uint64_t key) { return key >> 17; });
  EXPECT_TRUE(std::ranges::equal(
      sorted, std::span(sort_on_host(loop, keys.data(), other.data(), count, 17, 40, spare.data()),
                        count)));

  std::vector<int64_t> values(count), sums(count);
  copy_on_host(loop, values.data(), sorted.data(), count * sizeof(int64_t));
  std::exclusive_scan(sorted.begin(), sorted.end(), sums.begin(), int64_t{0});
  scan_on_host(loop, values.data(), count, spare.data());
  EXPECT_TRUE(values == sums);

  copy_on_host(loop, values.data(), nullptr, (count - 1) * sizeof(int64_t));
  EXPECT_EQ(std::ranges::count(values, 0), count - 1);
}

TEST(InstructionSets, EachOneCanBeChosen) {
  const std::vector<std::string> sets = detail::instruction_sets();
  for (const std::string& set : sets) {
    EXPECT_TRUE(detail::use_instruction_set(set));
    EXPECT_EQ(detail::instruction_set(), set);
  }
  EXPECT_FALSE(detail::use_instruction_set("MMX"));
  detail::use_instruction_set(sets.front());
  EXPECT_EQ(detail::instruction_set(), sets.front());
}

}  // namespace
}  // namespace plesio::test
