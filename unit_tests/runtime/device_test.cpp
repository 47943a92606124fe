// The sort, scan and temporaries that every back end provides.
#include <gtest/gtest.h>
#include <algorithm>
#include <functional>
#include <numeric>
#include <thread>

#include "kokkos/dispatch.hpp"
#include "runtime/portable/radix_sort.hpp"
#include "runtime/scratch.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

using detail::Carver;
using detail::Device;
using detail::Scratch;
using std::int64_t;
using std::uint64_t;

// Around the tiles of the host's and the GPU's radix sort.
constexpr int counts[] = {0, 1, 2, 33, 831, 832, 833, 1663, 1664, 1665, 70'001};

void on_each_backend(const std::function<void(const Device&)>& test) {
  const Space exec;
  for (const Backend backend : backends()) {
    SCOPED_TRACE(to_string(backend));
    detail::dispatch(exec, "plesio::test", backend, test);
  }
}

template <class T>
testing::AssertionResult are_equal(const std::vector<T>& values, const std::vector<T>& right) {
  const auto [value, other] = std::mismatch(values.begin(), values.end(), right.begin());
  if (value == values.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "entry " << value - values.begin() << " of "
                                     << values.size() << " is " << *value << ", not " << *other;
}

/// `sort` has the arguments of Device::sort. The bits outside the sorted range show stability.
template <class MemorySpace, class Sort>
void expect_stable_sort(const Device& device, const Sort& sort) {
  Random random(0);
  for (const int count : counts) {
    for (const auto& bits :
         {std::pair(0, 64), std::pair(20, 41), std::pair(61, 64), std::pair(7, 8)}) {
      // Half of the keys are all ones, as the filler of a partial tile is.
      std::vector<uint64_t> keys(count);
      for (uint64_t& key : keys) key = random.one_in(2) ? ~uint64_t{0} : random.bits();
      const auto first = to_view<uint64_t*, MemorySpace>(keys, count);
      const RowMajor<uint64_t*, MemorySpace> second("second", count);
      const RowMajor<char*, MemorySpace> spare("spare", device.spare_bytes(count));
      const uint64_t* sorted =
          sort(first.data(), second.data(), count, bits.first, bits.second, spare.data());

      const auto field = [&](uint64_t key) {
        return key << (64 - bits.second) >> (64 - bits.second + bits.first);
      };
      std::stable_sort(keys.begin(), keys.end(),
                       [&](uint64_t a, uint64_t b) { return field(a) < field(b); });
      ASSERT_TRUE(are_equal(to_vector(sorted == first.data() ? first : second), keys))
          << "bits " << bits.first << " to " << bits.second;
    }
  }
}

#if defined(PLESIO_KOKKOS_REACHES_NATIVE)
TEST(CudaDevice, LeavesAThreadTheContextThatItHad) {
  const int ordinal = Kokkos::Cuda().cuda_device();
  const auto expect_no_trace = [ordinal] {
    const auto* before = detail::current_context();
    {
      const detail::CudaDevice device(ordinal, nullptr, "plesio::test", nullptr);
      EXPECT_TRUE(detail::current_context() != nullptr);
    }
    EXPECT_EQ(detail::current_context(), before);
  };
  expect_no_trace();
  std::thread(expect_no_trace).join();  // It has none.
}
#endif

TEST(Sort, IsStableOnAnyRangeOfBits) {
  on_each_backend([](const Device& device) {
    expect_stable_sort<Memory>(device,
                               [&](auto... arguments) { return device.sort(arguments...); });
  });
}

TEST(Sort, StagedFormWorksOnTheHost) {
  const HostSpace exec;
  const detail::PortableDevice<HostSpace> device(exec, "plesio::test");
  using Sort = detail::RadixSort<HostSpace>;
  expect_stable_sort<Kokkos::HostSpace>(
      device, [&](uint64_t* keys, uint64_t* other, int count, int begin, int end, void*) {
        std::vector<std::byte> spare(Sort::spare_bytes(device.traits(), count));
        return Sort::sort(device, keys, other, count, begin, end, spare.data());
      });
}

TEST(Scan, IsExclusiveAndHas64Bits) {
  on_each_backend([](const Device& device) {
    Random random(0);
    for (const int count : counts) {
      std::vector<int64_t> values(count);
      for (int64_t& value : values) value = random.below(int64_t{1} << 33);
      const auto view = to_view<int64_t*>(values, count);
      const RowMajor<char*> spare("spare", device.spare_bytes(count));
      device.scan(view.data(), count, spare.data());
      std::vector<int64_t> sums(count);
      std::exclusive_scan(values.begin(), values.end(), sums.begin(), int64_t{0});
      ASSERT_TRUE(are_equal(to_vector(view), sums));
    }
  });
}

TEST(Transfers, UploadCopyClearAndDownload) {
  on_each_backend([](const Device& device) {
    const RowMajor<int*> view("view", 6);
    const int values[] = {4, 5, 6};
    device.upload(view.data(), values, sizeof values);
    device.copy(view.data() + 3, view.data(), sizeof values);
    device.clear(view.data() + 1, sizeof(int));
    EXPECT_EQ(device.read(view.data() + 4), 5);
    EXPECT_EQ(to_vector(view), std::vector({4, 0, 6, 4, 5, 6}));
  });
}

char* take(Scratch& scratch, int64_t bytes) {
  return scratch.carve([&](Carver& carver) { return carver.take<char>(bytes); });
}

TEST(Scratch, CutsAlignedArraysThatDoNotOverlap) {
  alignas(256) char block[1024];
  Carver carver(block);
  EXPECT_EQ(carver.take<char>(3), block);
  EXPECT_EQ(carver.take<int>(0), nullptr);
  EXPECT_EQ(static_cast<void*>(carver.take<double>(33)), block + 256);
  EXPECT_EQ(carver.take<char>(1), block + 768);
  EXPECT_EQ(carver.bytes(), 769U);
}

TEST(Scratch, RepeatedOrSmallerCallsAllocateNothing) {
  on_each_backend([](const Device& device) {
    Workspace workspace;
    const auto allocations_for = [&](int64_t first, int64_t second) {
      return allocations_in([&] {
        Scratch scratch(device, &workspace);
        EXPECT_FALSE(scratch.may_wait());
        const char* block = take(scratch, first);
        EXPECT_NE(take(scratch, second), block);
      });
    };
    EXPECT_EQ(allocations_for(1600, 500), 2);
    EXPECT_EQ(workspace.bytes(), 2100U);
    EXPECT_EQ(allocations_for(1600, 500), 0);
    EXPECT_EQ(allocations_for(10, 10), 0);
    EXPECT_EQ(allocations_for(1601, 500), 1);
    EXPECT_EQ(allocations_for(1650, 500), 0) << "growth leaves room for sizes that creep";
  });
}

TEST(Scratch, WithoutAWorkspaceMayWait) {
  on_each_backend([](const Device& device) {
    Scratch scratch(device, nullptr);
    EXPECT_TRUE(scratch.may_wait());
    EXPECT_EQ(take(scratch, 0), nullptr);
    EXPECT_NE(take(scratch, 8), nullptr);
  });
}

TEST(Scratch, WorkspaceOutlivesAFailedAllocation) {
  on_each_backend([](const Device& device) {
    Workspace workspace([&](std::size_t bytes, const char* label) {
      return bytes > 1000 ? nullptr : device.allocate(bytes, label);
    });
    const auto call = [&](int64_t bytes) {
      Scratch scratch(device, &workspace);
      return take(scratch, bytes);
    };
    EXPECT_NE(call(100), nullptr);
    EXPECT_TRUE(fails_with([&] { call(5000); }, {"plesio::test: out of memory", "5000 bytes"}));
    EXPECT_NE(call(100), nullptr);
    EXPECT_EQ(workspace.bytes(), 100U);
  });
}

}  // namespace
}  // namespace plesio::test
