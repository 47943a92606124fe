#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace plesio::test {

/// Seeded numbers that, unlike the standard distributions, are the same with every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }

  /// From 0 up to 1.
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// From 0 up to `end`.
  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(bits() % end); }

  bool one_in(int odds) { return below(odds) == 0; }

  template <class Range>
  auto pick(const Range& choices) {
    return std::data(choices)[below(std::ssize(choices))];
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace plesio::test
