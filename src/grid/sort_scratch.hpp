#pragma once

#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {

/// Memory for the reductions, scans and sorts of one call.
struct SortScratch {
  static constexpr int result_bytes = 64;

  SortScratch() = default;

  SortScratch(Carver& carver, size_t spare_bytes)
      : result(carver.take<char>(result_bytes)),
        memory(carver.take<char>(static_cast<int64_t>(spare_bytes))) {}

  SortScratch(const Device& device, Scratch& scratch, int64_t most_items) {
    const size_t bytes = device.spare_bytes(most_items);
    *this = scratch.carve([&](Carver& carver) { return SortScratch(carver, bytes); });
  }

  /// Returns where on the device the result will be.
  template <class AnyDevice, class Step>
  const typename Step::Value* start_reduce(const AnyDevice& device, const char* label,
                                           int64_t count, const Step& step) const {
    static_assert(sizeof(typename Step::Value) <= result_bytes);
    auto* value = static_cast<typename Step::Value*>(result);
    device.reduce(label, count, step, value, memory);
    return value;
  }

  /// Reduces, and waits for the result.
  template <class AnyDevice, class Step>
  typename Step::Value reduce(const AnyDevice& device, const char* label, int64_t count,
                              const Step& step) const {
    return device.read(start_reduce(device, label, count, step));
  }

  void* result = nullptr;
  void* memory = nullptr;
};

}  // namespace plesio::detail::pairs
