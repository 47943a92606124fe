// Moves arrays in a device's memory between ranks.
#pragma once

#include <initializer_list>

#include "distributed/collective.hpp"
#include "runtime/device.hpp"

namespace plesio::detail::mpi {

/// An array to send, and one to receive into. The sent shares may overlap.
struct Parcel {
  const void* from;
  const Shares& sent;
  void* to;
  const Shares& received;
  size_t item_bytes;
};

class Exchange {
 public:
  /// A GPU's memory `is_pooled` if it comes from `cudaMallocAsync`. Cray MPICH, and other MPIs that
  /// share buffers through `cuIpcGetMemHandle`, abort on it, although they are GPU-aware.
  Exchange(Collective& ranks, const Device& device, Allocator pinned_memory,
           bool is_pooled = false);

  /// Collective. It agrees before it sends, so after a failure the pointers need not be valid.
  void run(std::initializer_list<Parcel> parcels, const Arguments& arguments = {}) const;

 private:
  /// The memory that MPI is to use for a parcel.
  struct Ends {
    const std::byte* from;
    std::byte* to;
  };

  std::vector<Ends> prepare(std::initializer_list<Parcel> parcels) const;
  std::byte* staging(size_t bytes) const;
  void post(const Parcel& parcel, const Ends& ends, std::vector<MPI_Request>& requests) const;

  Collective& ranks_;
  const Device& device_;
  Allocator pinned_memory_;
  bool stages_;
};

}  // namespace plesio::detail::mpi
