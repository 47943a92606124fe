// What the calls of a long run share, so that the harness allocates nothing and seldom waits.
#pragma once

#include <cstddef>
#include <memory>

#include <plesio/workspace.hpp>

namespace plesio::test {

/// One block of the default memory space, and one workspace. All its work is in the order of the
/// default instance of the execution space.
class Arena {
 public:
  virtual ~Arena() = default;

  /// Memory that holds anything, and lasts until `clear`.
  virtual void* take(std::size_t bytes) = 0;
  virtual void clear() = 0;

  /// These two wait for the instance, and not for the whole device.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;

  /// Fills whole words with what no search returns, without waiting.
  virtual void spoil(void* memory, std::size_t bytes) = 0;

  Workspace workspace;
};

std::unique_ptr<Arena> make_arena();

/// Null outside a long run. Only the main thread may use it.
inline Arena* current_arena = nullptr;

/// In a long run the workspace that all calls share, and else `usual`.
inline Workspace* shared_workspace_or(Workspace* usual) {
  return current_arena == nullptr ? usual : &current_arena->workspace;
}

}  // namespace plesio::test
