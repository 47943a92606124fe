// Three ways to share brute-force kNN among threads, each for any source of points.
#pragma once

#include <cstdint>

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "brute_force_steps/sources.cuh"

namespace plesio::perf {

using detail::lane_id;
using detail::warp_id;
using detail::warp_size;

inline constexpr int k = 16;
inline constexpr int most_threads = 1024;

/// A squared distance above an index, so that keys compare as (distance, index).
using Key = std::uint64_t;
inline constexpr Key no_key = ~Key{0};

struct Search {
  Cloud cloud;
  Cloud queries;
  Key* nearest;  ///< [query][k]
};

__device__ __forceinline__ Key key_of(float4 query, float4 point, int index) {
  const float squared =
      detail::squared_norm(point.x - query.x, point.y - query.y, point.z - query.z);
  return Key{__float_as_uint(squared)} << 32 | static_cast<std::uint32_t>(index);
}

/// Threads past the last query repeat it, since the block's barriers need them.
__device__ __forceinline__ float4 load_query(const Search& search, int q) {
  return search.queries.points[detail::smaller(q, search.queries.count - 1)];
}

/// The k smallest keys, in order, in one thread's registers.
class ThreadList {
 public:
  __device__ ThreadList() {
#pragma unroll
    for (int j = 0; j < k; ++j) keys_[j] = no_key;
  }

  __device__ void offer(Key key) {
    if (key >= keys_[k - 1]) return;
#pragma unroll
    for (int j = k - 1; j > 0; --j) keys_[j] = detail::clamp(key, keys_[j - 1], keys_[j]);
    keys_[0] = detail::smaller(keys_[0], key);
  }

  __device__ void store(Key* row) const {
#pragma unroll
    for (int j = 0; j < k; ++j) row[j] = keys_[j];
  }

 private:
  Key keys_[k];
};

/// The k smallest keys, in order, one in each of a warp's first k lanes.
class WarpList {
 public:
  /// Takes one key from each lane.
  __device__ void offer(Key key) {
    for (std::uint32_t lanes = detail::ballot(key < bound_); lanes != 0; lanes &= lanes - 1) {
      const Key offered = detail::from_lane(key, detail::lowest_bit(lanes));
      const Key before = __shfl_up_sync(detail::all_lanes, mine_, 1);
      mine_ = detail::clamp(offered, lane_id() == 0 ? Key{0} : before, mine_);
      bound_ = detail::from_lane(mine_, k - 1);
    }
  }

  /// Takes 32 points at `begin`, then 32 more every `stride`. The first point has index `first`.
  __device__ void offer_points(float4 query, const float4* points, int first, int count, int begin,
                               int stride) {
    for (int base = begin; base < count; base += stride) {
      const int i = base + lane_id();
      offer(i < count ? key_of(query, points[i], first + i) : no_key);
    }
  }

  __device__ void store(Key* row) const {
    if (lane_id() < k) row[lane_id()] = mine_;
  }

 private:
  Key mine_ = no_key;
  Key bound_ = no_key;
};

struct ThreadPerQuery {
  static constexpr const char* name = "thread";
  static int queries_per_block(int threads) { return threads; }

  template <class Source>
  __device__ static void run(const Search& search) {
    const int q = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 query = load_query(search, q);
    ThreadList list;
    Source::scan(search.cloud, [&](const float4* points, int first, int count) {
#pragma unroll 4
      for (int i = 0; i < count; ++i) list.offer(key_of(query, points[i], first + i));
    });
    if (q < search.queries.count) list.store(search.nearest + q * k);
  }
};

struct WarpPerQuery {
  static constexpr const char* name = "warp";
  static int queries_per_block(int threads) { return threads / warp_size; }

  template <class Source>
  __device__ static void run(const Search& search) {
    const int q = blockIdx.x * (blockDim.x / warp_size) + warp_id();
    const float4 query = load_query(search, q);
    WarpList list;
    Source::scan(search.cloud, [&](const float4* points, int first, int count) {
      list.offer_points(query, points, first, count, 0, warp_size);
    });
    if (q < search.queries.count) list.store(search.nearest + q * k);
  }
};

/// Each warp searches its share of the points, and the first merges what the others found.
struct BlockPerQuery {
  static constexpr const char* name = "block";
  static int queries_per_block(int /*threads*/) { return 1; }

  template <class Source>
  __device__ static void run(const Search& search) {
    const float4 query = load_query(search, blockIdx.x);
    WarpList list;
    Source::scan(search.cloud, [&](const float4* points, int first, int count) {
      list.offer_points(query, points, first, count, warp_id() * warp_size, blockDim.x);
    });

    __shared__ Key found[most_threads / warp_size * k];
    list.store(found + warp_id() * k);
    __syncthreads();
    if (warp_id() != 0) return;
    const int count = blockDim.x / warp_size * k;
    for (int base = k; base < count; base += warp_size) {
      list.offer(base + lane_id() < count ? found[base + lane_id()] : no_key);
    }
    list.store(search.nearest + blockIdx.x * k);
  }
};

template <class Sharing, class Source>
__global__ void __launch_bounds__(most_threads) search_kernel(Search search) {
  Sharing::template run<Source>(search);
}

template <class Sharing, class Source>
void launch_search(const Search& search, int threads) {
  const auto blocks = detail::divide_up(search.queries.count, Sharing::queries_per_block(threads));
  const std::size_t shared_bytes = sizeof(float4) * Source::buffers * tile_size(threads);
  search_kernel<Sharing, Source><<<static_cast<unsigned>(blocks), threads, shared_bytes>>>(search);
}

}  // namespace plesio::perf
