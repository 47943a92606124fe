#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace plesio {

namespace detail {
class Mailbox;
class Scratch;
}  // namespace detail

/// Returns `bytes` of memory that the execution space can use, aligned to 16 bytes, with a deleter
/// that frees it. On failure it throws or returns null.
using Allocator = std::function<std::shared_ptr<void>(std::size_t bytes, const char* label)>;

/// Temporary memory that calls reuse. It grows to the largest need that it has met.
///
/// Given a workspace that has served the same call before, and reused results, `knn`, `ball_query`
/// and `PointIndex::rebuild` allocate nothing and never wait for the device, so a CUDA graph can
/// capture them. Such a graph is valid until the workspace grows or is destroyed.
///
/// Such a call cannot throw for bad values that live on the device. The first call on the same
/// workspace after the device has met them throws instead, and does nothing else.
///
/// Use one workspace per stream, and destroy it before `Kokkos::finalize`.
class Workspace {
 public:
  /// Allocates in the memory space of the execution space that first uses it.
  Workspace() = default;

  /// Draws on the caller's allocator instead.
  explicit Workspace(Allocator allocator) : allocator_(std::move(allocator)) {}

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&&) = default;
  Workspace& operator=(Workspace&&) = default;
  ~Workspace() = default;

  /// The memory held now.
  std::size_t bytes() const;

  /// Vector search, and `knn` by Method::gemm, work in tiles that take at most this many bytes.
  std::size_t cap() const { return cap_; }
  void set_cap(std::size_t bytes) { cap_ = bytes; }

 private:
  friend class detail::Scratch;

  struct Block {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
  };

  Allocator allocator_;
  std::vector<Block> blocks_;
  std::shared_ptr<detail::Mailbox> mailbox_;
  std::unique_ptr<Workspace> nested_;
  std::string memory_space_;
  std::size_t cap_ = std::size_t{1} << 30;
};

}  // namespace plesio
