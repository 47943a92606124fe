#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <plesio/options.hpp>
#include <plesio/workspace.hpp>

namespace plesio::detail {

/// What checks and tuning need to know about the place where one call runs.
struct DeviceTraits {
  const char* call;          // The public call, for error messages.
  std::string memory_space;  // Equal for devices that can share allocations.
  Backend backend;
  bool is_host;
  int processors;  // Threads on a host, multiprocessors on a GPU.
};

/// One stream of work on one device, for the length of one call.
///
/// PortableDevice (Kokkos) and CudaDevice derive from it. Both also have the members below, so that
/// a sequence of steps is written once, as a template over the device:
///
///     for_each(label, count, step)                   step(i) for each i < count
///     for_each_vectorized(label, count, step)        the same, in a CPU's wider instructions
///     reduce(label, count, step, result, spare)      Step::join of every step(i), into *result
///     Atomics::add, min, max, bit_or                 for steps; they return the old value
///     Atomics::compare_exchange                      likewise
///     Atomics::load, store, fence, pause             for workers that watch each other
///     Atomics::peek, poke                            load and store, where stale values do no harm
///     Lanes                                          what `launch_lanes` runs a kernel on
class Device {
 public:
  Device(DeviceTraits traits, Allocator allocator)
      : traits_(std::move(traits)), allocator_(std::move(allocator)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  const DeviceTraits& traits() const { return traits_; }

  /// Throws Error, stating the size, when there is no such memory.
  std::shared_ptr<void> allocate(std::size_t bytes, const char* label) const {
    return allocate(allocator_, bytes, label);
  }

  /// An empty `allocator` stands for the device's own.
  std::shared_ptr<void> allocate(const Allocator& allocator, std::size_t bytes,
                                 const char* label) const;

  /// For host memory that the device reaches directly.
  virtual Allocator pinned_allocator() const = 0;

  virtual void wait() const = 0;
  virtual void clear(void* memory, std::size_t bytes) const = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;

  /// These two copy between host and device, and wait.
  virtual void upload(void* to, const void* host, std::size_t bytes) const = 0;
  virtual void download(void* host, const void* from, std::size_t bytes) const = 0;

  template <class T>
  T read(const T* from) const {
    T value;
    download(&value, from, sizeof(T));
    return value;
  }

  /// The `spare` memory that `sort`, `scan` and `reduce` need for up to `count` items.
  virtual std::size_t spare_bytes(std::int64_t count) const = 0;

  /// Sorts stably by the bits from `begin_bit` up to `end_bit`, overwriting both buffers. Returns
  /// the one that holds the result.
  virtual std::uint64_t* sort(std::uint64_t* keys, std::uint64_t* other, std::int32_t count,
                              int begin_bit, int end_bit, void* spare) const = 0;

  /// Replaces each value by the sum of those before it.
  virtual void scan(std::int64_t* values, std::int64_t count, void* spare) const = 0;

 private:
  DeviceTraits traits_;
  Allocator allocator_;
};

}  // namespace plesio::detail
