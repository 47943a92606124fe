#pragma once

#include <cstddef>
#include <cstdint>

#include <plesio/workspace.hpp>
#include "runtime/device.hpp"

namespace plesio::detail {

/// Cuts arrays from one block of memory. Without a block, it only adds up their sizes.
class Carver {
 public:
  static constexpr std::size_t alignment = 256;

  Carver() = default;
  explicit Carver(void* block) : block_(static_cast<std::byte*>(block)) {}

  /// Uninitialized; null when `count` is zero.
  template <class T>
  T* take(std::int64_t count) {
    const std::size_t start = (bytes_ + alignment - 1) / alignment * alignment;
    if (count == 0) return nullptr;
    bytes_ = start + static_cast<std::size_t>(count) * sizeof(T);
    return block_ == nullptr ? nullptr : reinterpret_cast<T*>(block_ + start);
  }

  /// Runs each `layout()` from the same place, for steps that never need their arrays at once.
  template <class... Layouts>
  void overlay(const Layouts&... layouts) {
    const std::size_t start = bytes_;
    std::size_t end = start;
    ((bytes_ = start, layouts(), end = end < bytes_ ? bytes_ : end), ...);
    bytes_ = end;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  std::byte* block_ = nullptr;
  std::size_t bytes_ = 0;
};

/// The bytes that `layout(Carver&)` takes.
template <class Layout>
std::size_t measure(const Layout& layout) {
  Carver carver;
  layout(carver);
  return carver.bytes();
}

/// The temporaries of one call, from the caller's workspace or else from one of its own.
///
/// Carve everything before the first write to the caller's objects, so that running out of memory
/// leaves them as they were.
class Scratch {
 public:
  /// Throws if an earlier call on the workspace has met a fault.
  Scratch(const Device& device, Workspace* workspace);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// Runs `layout(Carver&)` twice, to measure and then to place, and returns the second result. The
  /// n-th carve of each call uses the workspace's n-th block, so a repeated call allocates nothing.
  template <class Layout>
  auto carve(const Layout& layout) {
    Carver carver(next_block(measure(layout)));
    return layout(carver);
  }

  std::size_t mark() const { return blocks_used_; }

  /// Gives up all that was carved since `mark`, so that a step can run again in the same blocks.
  void rewind(std::size_t mark = 0) { blocks_used_ = mark; }

  /// Frees the blocks that nothing is carved from.
  void trim();

  /// Only a call that was given no workspace may wait for the device without need.
  bool may_wait() const { return workspace_ == &own_; }

  /// The workspace's, which the first use allocates.
  const Mailbox& mailbox();

  /// For a call within this call. It is part of this one's workspace.
  Workspace& nested();

  /// The most that a carve may take so that its block, grown, stays within the workspace's cap.
  std::size_t budget() const { return workspace_->cap() / 17 * 16; }

 private:
  void* next_block(std::size_t bytes);

  const Device& device_;
  Workspace own_;
  Workspace* workspace_;
  std::size_t blocks_used_ = 0;
};

/// The size to allocate when `held` bytes or items no longer hold `needed`. A first allocation is
/// exact; later ones leave room, since a simulation's sizes creep from step to step.
template <class Size>
Size grown(Size held, Size needed) {
  return held == 0 || needed > held + held / 16 ? needed : held + held / 16;
}

}  // namespace plesio::detail
