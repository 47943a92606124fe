#include "runtime/host_steps.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/prefetch.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace plesio::detail {
namespace {

constexpr int most_digit_bits = 11;

int widest_digit(int64_t count) {
  return count < 4096 ? 8 : most_digit_bits;
}

/// An array in equal parts, at most one for each thread.
class Shares {
 public:
  Shares(int threads, int64_t count)
      : count_(count), size_(clamp<int64_t>(count >> 14, 1, threads)) {}

  int64_t size() const { return size_; }

  /// Calls `body(share, begin, end)` for each.
  template <class Body>
  void each(const HostLoop& loop, const Body& body) const {
    const auto piece = [&](int /*worker*/, int64_t first, int64_t end) {
      for (int64_t share = first; share < end; ++share) body(share, begin(share), begin(share + 1));
    };
    loop(size_, std::cref(piece), {.nanoseconds = static_cast<double>(count_ + 1)});
  }

 private:
  int64_t begin(int64_t share) const { return count_ * share / size_; }

  int64_t count_;
  int64_t size_;
};

/// Turns each share's counts of the digits into the places where its first such keys go.
void count_to_places(uint32_t* table, int64_t shares, int digits) {
  uint32_t next[1 << most_digit_bits];
  std::fill_n(next, digits, 0);
  for (int64_t share = 0; share < shares; ++share) {
    for (int digit = 0; digit < digits; ++digit) next[digit] += table[share * digits + digit];
  }
  std::exclusive_scan(next, next + digits, next, 0U);
  for (int64_t share = 0; share < shares; ++share) {
    for (int digit = 0; digit < digits; ++digit) {
      next[digit] += std::exchange(table[share * digits + digit], next[digit]);
    }
  }
}

}  // namespace

size_t host_spare_bytes(int threads, int64_t count) {
  return sizeof(uint32_t) * Shares(threads, count).size() << widest_digit(count);
}

uint64_t* sort_on_host(const HostLoop& loop, uint64_t* keys, uint64_t* other, int32_t count,
                       int begin_bit, int end_bit, void* spare) {
  if (count == 0) return keys;
  const Shares shares(loop.threads(), count);
  auto* const table = static_cast<uint32_t*>(spare);
  for (int shift = begin_bit; shift < end_bit; std::swap(keys, other)) {
    const int left = end_bit - shift;
    const auto bits = static_cast<int>(divide_up(left, divide_up(left, widest_digit(count))));
    const int digits = 1 << bits;
    const auto digit = [shift, digits](uint64_t key) { return key >> shift & (digits - 1); };
    shares.each(loop, [=](int64_t share, int64_t begin, int64_t end) {
      uint32_t* counts = table + share * digits;
      std::fill_n(counts, digits, 0);
      std::for_each(keys + begin, keys + end, [=](uint64_t key) { ++counts[digit(key)]; });
    });
    count_to_places(table, shares.size(), digits);
    shares.each(loop, [=](int64_t share, int64_t begin, int64_t end) {
      uint32_t* next = table + share * digits;
      std::for_each(keys + begin, keys + end, [=](uint64_t key) {
        constexpr uint32_t per_line = 8;
        const uint32_t place = next[digit(key)]++;
        prefetch(other + smaller<uint32_t>(place + per_line, count));
        other[place] = key;
      });
    });
    shift += bits;
  }
  return keys;
}

void scan_on_host(const HostLoop& loop, int64_t* values, int64_t count, void* spare) {
  const Shares shares(loop.threads(), count);
  auto* const sums = static_cast<int64_t*>(spare);
  if (shares.size() > 1) {
    shares.each(loop, [=](int64_t share, int64_t begin, int64_t end) {
      sums[share] = std::reduce(values + begin, values + end);
    });
    std::exclusive_scan(sums, sums + shares.size(), sums, int64_t{0});
  }
  shares.each(loop, [=](int64_t share, int64_t begin, int64_t end) {
    std::exclusive_scan(values + begin, values + end, values + begin, share == 0 ? 0 : sums[share]);
  });
}

void copy_on_host(const HostLoop& loop, void* to, const void* from, size_t bytes) {
  constexpr int64_t line = 64;
  const auto size = static_cast<int64_t>(bytes);
  const auto piece = [=](int /*worker*/, int64_t first, int64_t end) {
    const int64_t length = smaller(end * line, size) - first * line;
    std::byte* place = static_cast<std::byte*>(to) + first * line;
    if (from == nullptr) {
      std::memset(place, 0, length);
    } else {
      std::memcpy(place, static_cast<const std::byte*>(from) + first * line, length);
    }
  };
  loop(divide_up(size, line), std::cref(piece), {.nanoseconds = static_cast<double>(size) / 16});
}

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#if defined(__linux__)
  constexpr size_t huge_page = 2 << 20;
  if (bytes < 2 * huge_page) return;
  const size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(memory)) % huge_page;
  madvise(static_cast<std::byte*>(memory) + skipped, (bytes - skipped) / huge_page * huge_page,
          MADV_HUGEPAGE);
#endif
}

}  // namespace plesio::detail
