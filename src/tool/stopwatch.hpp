#pragma once

#include <chrono>
#include <utility>

namespace plesio::tool {

using Milliseconds = std::chrono::duration<double, std::milli>;

class Stopwatch {
 public:
  /// The time since the last lap, or since construction.
  Milliseconds lap() {
    const Clock::time_point now = Clock::now();
    return now - std::exchange(start_, now);
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace plesio::tool
