#include "distributed/exchange.hpp"

#include <algorithm>

#include "runtime/scratch.hpp"

namespace plesio::detail::mpi {
namespace {

using distributed::Transport;

bool needs_staging(Transport transport, const DeviceTraits& device, bool is_pooled) {
  if (transport != Transport::automatic) return transport == Transport::staged;
  if (device.is_host) return false;
  return device.memory_space != "Cuda" || is_pooled || !distributed::is_gpu_aware();
}

int64_t bytes_of(const Shares& shares, const Parcel& parcel) {
  return end_of(shares) * static_cast<int64_t>(parcel.item_bytes);
}

/// Calls `body(rank, offset, bytes)` for each message. MPI keeps those of one pair in order.
template <class Body>
void each_piece(const Shares& shares, size_t item_bytes, size_t largest_message, const Body& body) {
  for (const Share& share : shares) {
    const size_t end = share.end() * item_bytes;
    for (size_t at = share.begin * item_bytes; at < end; at += largest_message) {
      body(share.rank, at, static_cast<int>(std::min(largest_message, end - at)));
    }
  }
}

}  // namespace

Exchange::Exchange(Collective& ranks, const Device& device, Allocator pinned_memory, bool is_pooled)
    : ranks_(ranks),
      device_(device),
      pinned_memory_(std::move(pinned_memory)),
      stages_(ranks.size() > 1 &&
              needs_staging(ranks.channel().transport, device.traits(), is_pooled)) {}

void Exchange::run(std::initializer_list<Parcel> parcels, const Arguments& arguments) const {
  std::vector<Ends> ends;
  ranks_.attempt([&] { ends = prepare(parcels); });
  ranks_.agree(arguments);

  std::vector<MPI_Request> requests;
  for (auto own = ends.begin(); const Parcel& parcel : parcels) post(parcel, *own++, requests);
  ranks_.check(
      MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));

  if (!stages_) return;
  ranks_.attempt([&] {
    for (auto own = ends.begin(); const Parcel& parcel : parcels) {
      const std::byte* staged = own++->to;
      if (staged != nullptr) device_.upload(parcel.to, staged, bytes_of(parcel.received, parcel));
    }
  });
}

auto Exchange::prepare(std::initializer_list<Parcel> parcels) const -> std::vector<Ends> {
  std::vector<Ends> ends;
  if (!stages_) {
    for (const Parcel& parcel : parcels) {
      ends.push_back(
          {static_cast<const std::byte*>(parcel.from), static_cast<std::byte*>(parcel.to)});
    }
    // MPI knows no stream, and earlier kernels may still use either array.
    if (ranks_.size() > 1) device_.wait();
    return ends;
  }
  const auto layout = [&](Carver& carver) {
    ends.clear();
    for (const Parcel& parcel : parcels) {
      const int64_t bytes = bytes_of(parcel.sent, parcel);
      auto* from = carver.take<std::byte>(bytes);
      if (from != nullptr) device_.download(from, parcel.from, bytes);
      ends.push_back({from, carver.take<std::byte>(bytes_of(parcel.received, parcel))});
    }
  };
  Carver carver(staging(measure(layout)));
  layout(carver);
  return ends;
}

std::byte* Exchange::staging(size_t bytes) const {
  Channel& channel = ranks_.channel();
  if (channel.staging_bytes < bytes) {
    const size_t size = grown(channel.staging_bytes, bytes);
    channel.staging = nullptr;
    channel.staging_bytes = 0;
    channel.staging = device_.allocate(pinned_memory_, size, "plesio::staging (pinned)");
    channel.staging_bytes = size;
  }
  return static_cast<std::byte*>(channel.staging.get());
}

void Exchange::post(const Parcel& parcel, const Ends& ends,
                    std::vector<MPI_Request>& requests) const {
  const Channel& channel = ranks_.channel();
  each_piece(parcel.received, parcel.item_bytes, channel.largest_message,
             [&](int rank, size_t at, int bytes) {
               ranks_.check(MPI_Irecv(ends.to + at, bytes, MPI_BYTE, rank, parcel_tag, channel.comm,
                                      &requests.emplace_back()));
             });
  each_piece(parcel.sent, parcel.item_bytes, channel.largest_message,
             [&](int rank, size_t at, int bytes) {
               ranks_.check(MPI_Isend(ends.from + at, bytes, MPI_BYTE, rank, parcel_tag,
                                      channel.comm, &requests.emplace_back()));
               ranks_.count_message(bytes);
             });
}

}  // namespace plesio::detail::mpi
