// The entry point of distributed::ShardedIndex. Any shard may hold a query's best, so every query
// visits every rank, in as many waves as the workspace's cap demands.
#include <plesio/distributed/detail/calls.hpp>

#include <algorithm>
#include <numeric>

#include <plesio/neighbors.hpp>
#include "distributed/call.hpp"
#include "distributed/fields.hpp"
#include "distributed/steps.hpp"
#include "runtime/access.hpp"
#include "runtime/arrays.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::mpi {

template <class MemorySpace>
struct ShardMemory {
  Workspace for_searches;  // Local ones, unless the caller gives a workspace.
  Workspace passing;
  VectorNeighbors<MemorySpace> for_visitors;
};

struct Hit {
  int64_t id;
  float value;
  int32_t rank;
};

struct Hits {
  PLESIO_INLINE Hit operator[](int64_t j) const {
    return {ids[j], values[j], ranks != nullptr ? ranks[j] : rank};
  }

  PLESIO_INLINE void set(int64_t j, const Hit& hit) const {
    ids[j] = hit.id;
    values[j] = hit.value;
    ranks[j] = hit.rank;
  }

  int64_t* ids;
  float* values;
  int32_t* ranks;
  int32_t rank;  // Of all hits, if there are no `ranks`.
};

/// The replies are [other rank][query of the wave][k].
struct MergeHits {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto before = [&](const Hit& a, const Hit& b) {
      if (a.value != b.value) return gives_scores ? a.value > b.value : a.value < b.value;
      return a.id != b.id ? a.id < b.id : a.rank < b.rank;
    };
    const int64_t query = rows.first + item;
    const Hits row{best.ids + query * k, best.values + query * k, best.ranks + query * k, -1};
    for (int32_t other = 0; other < others; ++other) {
      const int64_t start = (other * rows.count + item) * k;
      const Hits list{replies.ids + start, replies.values + start, nullptr,
                      other < own_rank ? other : other + 1};
      const int32_t length = partition_point(0, k, [&](int32_t j) { return list.ids[j] != -1; });
      counts[query] = merge_into(row, counts[query], list, length, k, before);
    }
  }

  Hits best;
  int32_t* counts;
  Hits replies;
  ChosenRows rows;
  int32_t k;
  int32_t own_rank;
  int32_t others;
  bool gives_scores;
};

namespace {

template <class ExecutionSpace>
class ShardSearch {
 public:
  using Memory = typename ExecutionSpace::memory_space;
  using Results = distributed::VectorNeighbors<Memory>;

  ShardSearch(Call<ExecutionSpace>& call, ShardMemory<Memory>& memory,
              const ShardRequest<Memory>& request)
      : call_(call),
        memory_(memory),
        request_(request),
        workspace_(request.workspace != nullptr ? *request.workspace : memory.for_searches) {}

  void run(Results& results) {
    Collective& ranks = call_.ranks;
    ranks.attempt([&] { check(); });
    ranks.agree({{"k", static_cast<double>(request_.k)},
                 {"the number of dimensions", request_.dimensions},
                 {"the code for the metric", static_cast<int>(request_.metric)}});

    Results next = results;
    ranks.attempt([&] { search_own(next); });
    if (ranks.size() > 1 && request_.k != 0) {
      counts_ = ranks.gather(count());
      const int64_t waves = ranks.agree({}, waves_needed());
      for (int64_t wave = 0; wave < waves; ++wave) run_wave(wave, waves, next);
      ranks.channel().traffic.queries_sent = count();
      ranks.channel().traffic.query_copies = count() * (ranks.size() - 1);
    }
    ranks.agree();
    results = next;
  }

 private:
  int64_t count() const { return request_.queries.extent[0]; }
  bool gives_scores() const { return request_.metric != Metric::squared_l2; }

  float* values_of(const VectorNeighbors<Memory>& found) const {
    return (gives_scores() ? found.scores : found.squared_distances).data();
  }

  void check() const {
    const char* call = call_.ranks.call();
    if (request_.k < 0 || request_.k > max_rows) {
      fail(call, "k is ", request_.k, "; it must be from 0 to ", max_rows);
    }
    if (count() != 0 && request_.queries.extent[1] != request_.dimensions) {
      fail(call, "queries have ", request_.queries.extent[1], " components but the index has ",
           request_.dimensions);
    }
  }

  void search(const void* rows, int64_t count, int64_t row_stride, int64_t stride,
              VectorNeighbors<Memory>& found) const {
    const Kokkos::LayoutStride layout(count, row_stride, request_.dimensions, stride);
    request_.search(typename ShardRequest<Memory>::Queries(static_cast<const float*>(rows), layout),
                    &workspace_, found);
    check_status(call_.device.exec(), workspace_);  // A fault must throw now, so that all ranks do.
  }

  void search_own(Results& results) const {
    const Field& queries = request_.queries;
    search(queries.data, count(), queries.stride[0], queries.stride[1], results);
    results.ranks = reuse_rows(call_.device.exec(), call_.ranks.call(), "plesio::ranks",
                               Access::storage(results), count(), request_.k);
    mark_owner(call_.device, {results.ranks.data(), count() * request_.k, call_.ranks.rank(),
                              results.counts.data(), request_.k});
  }

  int64_t waves_needed() const {
    const int64_t visitors = std::reduce(counts_.begin(), counts_.end()) - count();
    const int64_t copies = visitors + count() * (call_.ranks.size() - 1);
    const double bytes = 4.0 * request_.dimensions + 12.0 * static_cast<double>(request_.k);
    const int64_t waves = divide_up(copies, copies_within(workspace_.cap(), bytes));
    return std::min(waves, std::ranges::max(counts_));
  }

  void run_wave(int64_t wave, int64_t waves, Results& results) {
    Collective& ranks = call_.ranks;
    const auto& device = call_.device;
    const auto rows_of = [&](int rank) {
      const int64_t first = counts_[rank] * wave / waves;
      return ChosenRows{.first = first, .count = counts_[rank] * (wave + 1) / waves - first};
    };
    const ChosenRows own = rows_of(ranks.rank());
    Shares copies;
    Shares visitors;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (rank == ranks.rank()) continue;
      copies.push_back({rank, 0, own.count});
      visitors.push_back({rank, 0, rows_of(rank).count});
    }
    Shares replies = copies;
    line_up(replies);
    line_up(visitors);

    const int64_t k = request_.k;
    const int dimensions = request_.dimensions;
    float* leaving = nullptr;
    float* arriving = nullptr;
    Hits replied = {};
    ranks.attempt([&] {
      Scratch(device, &memory_.passing).carve([&](Carver& carver) {
        leaving = carver.take<float>(own.count * dimensions);
        arriving = carver.take<float>(end_of(visitors) * dimensions);
        replied.ids = carver.take<int64_t>(end_of(replies) * k);
        replied.values = carver.take<float>(end_of(replies) * k);
      });
      pack_field(device, request_.queries, own, leaving);
    });
    call_.exchange.run({{leaving, copies, arriving, visitors, dimensions * sizeof(float)}});

    VectorNeighbors<Memory>& found = memory_.for_visitors;
    ranks.attempt([&] { search(arriving, end_of(visitors), dimensions, 1, found); });
    call_.exchange.run({{found.ids.data(), visitors, replied.ids, replies, k * sizeof(int64_t)},
                        {values_of(found), visitors, replied.values, replies, k * sizeof(float)}});
    ranks.attempt([&] {
      const Hits best{results.ids.data(), values_of(results), results.ranks.data(), -1};
      device.for_each("plesio::merge_hits", own.count,
                      MergeHits{best, results.counts.data(), replied, own, static_cast<int32_t>(k),
                                ranks.rank(), ranks.size() - 1, gives_scores()});
    });
  }

  Call<ExecutionSpace>& call_;
  ShardMemory<Memory>& memory_;
  const ShardRequest<Memory>& request_;
  Workspace& workspace_;
  std::vector<int64_t> counts_;  // Of each rank's queries.
};

}  // namespace

template <class ExecutionSpace>
void ShardCalls<ExecutionSpace>::search(const ExecutionSpace& exec,
                                        const distributed::Communicator& communicator,
                                        std::shared_ptr<ShardMemory<Memory>>& memory,
                                        const ShardRequest<Memory>& request,
                                        distributed::VectorNeighbors<Memory>& results) {
  Call call(exec, communicator, "plesio::distributed::ShardedIndex::search");
  if (!memory) memory = std::make_shared<ShardMemory<Memory>>();
  ShardSearch(call, *memory, request).run(results);
}

#define PLESIO_INSTANTIATE(Space) template struct ShardCalls<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::mpi
