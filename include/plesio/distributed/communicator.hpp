// The ranks that search together, and what passes between them. It needs no Kokkos header.
#pragma once

#include <mpi.h>
#include <cstdint>
#include <memory>

#include <plesio/detail/array.hpp>

namespace plesio::detail::mpi {
struct Channel;
}

namespace plesio::distributed {

/// How a device's memory reaches MPI. Ranks need not agree on it. The environment variable
/// PLESIO_TRANSPORT, set to one of these names, overrides a program's choice.
enum class Transport {
  automatic,  ///< `direct` for host memory, and for a GPU's that MPI can read.
  direct,     ///< MPI gets pointers to the execution space's memory.
  staged,     ///< Through pinned host memory.
};

/// What one rank sent to the others in one call.
struct Traffic {
  std::int64_t bytes_sent = 0;
  /// From this rank to one other.
  std::int64_t messages = 0;
  /// Reductions, gathers and barriers over all ranks.
  std::int64_t collectives = 0;
  /// The queries that left this rank; for `Halo::build`, the particles that are ghosts elsewhere.
  std::int64_t queries_sent = 0;
  /// The same, counted once for each rank that they went to.
  std::int64_t query_copies = 0;
};

/// A duplicate of an MPI communicator, so that Plesio's messages never meet the caller's. Making
/// one is collective. Copies share it, and calls on the objects that share it must not overlap.
///
/// Destroy it before `Kokkos::finalize` and `MPI_Finalize`.
class Communicator {
 public:
  Communicator(MPI_Comm comm, Transport transport = Transport::automatic);

  int rank() const;
  int size() const;
  /// Of the latest call on any object that shares this communicator.
  Traffic traffic() const;

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::mpi::Channel> storage_;
};

/// Whether the running MPI says that it can read the memory of an NVIDIA GPU.
bool is_gpu_aware();

}  // namespace plesio::distributed
