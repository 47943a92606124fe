#pragma once

#include <cstddef>
#include <memory>

#include "runtime/device.hpp"

namespace plesio::detail::vectors {

/// Replaces `block` by a copy of its `bytes`, and moves the `arrays` that were carved from it
/// along. Another owner must keep the original until the device is done. An empty allocator means
/// the device's.
template <class... T>
void copy_block(const Device& device, const Allocator& allocator, const char* label,
                std::shared_ptr<void>& block, std::size_t bytes, T*&... arrays) {
  if (bytes == 0) return;
  const auto* from = static_cast<const std::byte*>(block.get());
  block = device.allocate(allocator, bytes, label);
  auto* to = static_cast<std::byte*>(block.get());
  device.copy(to, from, bytes);
  [[maybe_unused]] const auto moved = [&](const void* array) -> void* {
    return array == nullptr ? nullptr : to + (static_cast<const std::byte*>(array) - from);
  };
  ((arrays = static_cast<T*>(moved(arrays))), ...);
}

}  // namespace plesio::detail::vectors
