// Brings rows from host memory to a device.
#pragma once

#include <cstddef>
#include <memory>

#include "runtime/devices.hpp"
#include "vectors/rows.hpp"

namespace plesio::detail::vectors {

/// Pinned memory, and a second stream that copies from it while the device's own stream computes.
class CopyStream {
 public:
  CopyStream() = default;
  CopyStream(const CopyStream&) = delete;
  CopyStream& operator=(const CopyStream&) = delete;
  virtual ~CopyStream() = default;

  virtual std::byte* pinned() const = 0;
  virtual void start(void* to, const std::byte* from, size_t bytes) const = 0;
  virtual void finish() const = 0;
};

std::unique_ptr<CopyStream> make_copy_stream(const CudaDevice& device, size_t bytes);
/// Null where Kokkos names no pinned memory.
template <class Space>
std::unique_ptr<CopyStream> make_copy_stream(const PortableDevice<Space>& device, size_t bytes);

/// The pinned memory that `upload_rows` needs for `source`; 0 if it is too small to gain from any.
size_t pinned_bytes(const Matrix& source, size_t value_bytes);

/// Packs `rows` of `source` into `to`, and waits for that. With a stream, one half of its pinned
/// memory is filled while the other is copied.
void upload_rows(const Device& device, const CopyStream* stream, const Matrix& source,
                 size_t value_bytes, RowRange rows, void* to);

}  // namespace plesio::detail::vectors
