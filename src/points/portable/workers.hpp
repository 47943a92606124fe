// Runs a search kernel over all packets. A worker is a team that takes one packet after another.
#pragma once

#include "points/portable/collectors.hpp"

namespace plesio::detail {

/// The memory of one worker whose size depends on the search: a tile, in more than 3 dimensions,
/// and then the collector's.
template <class Scalar>
struct WorkerMemory {
  static constexpr size_t most_in_scratch = 20 << 10;

  explicit WorkerMemory(const WorkerShape& worker)
      : tile_bytes(worker.dimensions > 3 ? sizeof(Scalar) * fanout * worker.dimensions : 0) {
    const size_t lane_bytes = sizeof(Entry<Scalar>) * larger(worker.kept, 1);
    if (worker.launch != Launch::warp_per_query) lanes = clamp(worker.queries, 1, packet_size);
    // A large k takes a smaller packet, unless lanes are to share the cost of a wide tile.
    if (tile_bytes == 0)
      lanes = static_cast<int>(clamp<size_t>(most_in_scratch / lane_bytes, 1, lanes));
    bytes = tile_bytes + lanes * lane_bytes;
  }

  bool spills() const { return bytes > most_in_scratch; }

  int lanes = 1;
  size_t tile_bytes;
  size_t bytes = 0;
};

/// `Kernel` has a type Storage, for scratch memory; `most_threads`, for Lanes::policy; and
/// `run(collector, slice)`, which returns whether it has found all that the packet is to get.
template <class ExecutionSpace, class Scalar, class Kernel, class Collector>
struct Worker {
  using Team = typename Lanes<ExecutionSpace>::Team;
  static constexpr bool is_host = Lanes<ExecutionSpace>::is_host;

  struct Storage {
    Packet<Scalar> packet;
    typename Kernel::Storage kernel;
  };

  PLESIO_INLINE void operator()(const Team& team) const {
    const Lanes<ExecutionSpace> lanes(team, scratch_bytes);
    std::byte* scratch = lanes.scratch();
    std::byte* own =
        spills ? job.spill.memory + team.league_rank() * memory.bytes : scratch + sizeof(Storage);
    const int32_t queries = job.query_count();
    const int64_t items = divide_up(queries, memory.lanes) * job.slices;
    // Consecutive packets share leaves, so a CPU's thread takes several.
    const int64_t grain = is_host ? clamp<int64_t>(items / (16 * team.league_size()), 1, 64) : 1;
    for (int64_t next = team.league_rank() * grain; next < items;
         next += team.league_size() * grain) {
      vectorized<is_host>([&] {
        for (int64_t item = next; item < smaller(next + grain, items); ++item) {
          if (stop.is_set()) return;
          search_packet(lanes, *reinterpret_cast<Storage*>(scratch), own, item, queries);
        }
      });
    }
  }

  PLESIO_INLINE void search_packet(const Lanes<ExecutionSpace>& lanes, Storage& storage,
                                   std::byte* own, int64_t item, int32_t queries) const {
    const auto slice = static_cast<int32_t>(item % job.slices);
    const int64_t start = item / job.slices * memory.lanes;
    const int size = static_cast<int>(smaller<int64_t>(memory.lanes, queries - start));
    Packet<Scalar>& packet = storage.packet;
    lanes.each(size, [&](int lane) {
      packet.set(lane, job.search.query(job.position(start + lane), job.sorted_queries));
    });
    Collector collector(lanes, job, packet, size, own + memory.tile_bytes);
    Kernel kernel{lanes, job, packet, size, job.position(start), storage.kernel, own};
    if (kernel.run(collector, slice)) collector.finish(slice);
  }

  Job<Scalar> job;
  WorkerMemory<Scalar> memory;
  bool spills;
  size_t scratch_bytes;
  StopFlag stop;
};

template <class Kernel, class Collector, class ExecutionSpace, class Scalar>
void launch_workers(const PortableDevice<ExecutionSpace>& device, const char* label,
                    const Job<Scalar>& job) {
  using Work = Worker<ExecutionSpace, Scalar, Kernel, Collector>;
  const Search<Scalar>& search = job.search;
  const WorkerMemory<Scalar> memory(
      {job.launch, search.queries.rows, search.points.dimensions, search.kept});
  const size_t scratch_bytes =
      sizeof(typename Work::Storage) + (memory.spills() ? 0 : memory.bytes);

  const int64_t per_processor = Work::is_host ? 1 : job.resumes ? 32 : 8192;
  int64_t workers = smaller(divide_up(search.queries.rows, memory.lanes) * job.slices,
                            device.traits().processors * per_processor);
  if (memory.spills()) workers = smaller(workers, job.spill.workers);
  device.launch(
      label,
      Lanes<ExecutionSpace>::template policy<Kernel::most_threads>(device, workers, scratch_bytes),
      Work{job, memory, memory.spills(), scratch_bytes, device.stop_flag()});
}

/// Launches `Kernel` with the collector that the search needs.
template <class Kernel, class ExecutionSpace, class Scalar>
void launch_search(const PortableDevice<ExecutionSpace>& device, const char* label,
                   const Job<Scalar>& job) {
  if (job.search.makes_lists()) {
    launch_workers<Kernel, MatchesOfLanes<ExecutionSpace, Scalar>>(device, label, job);
  } else {
    launch_workers<Kernel, BestOfLanes<ExecutionSpace, Scalar>>(device, label, job);
  }
}

}  // namespace plesio::detail
