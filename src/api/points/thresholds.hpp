// What the choice of a method knows about each kind of machine. The sweeps of the benchmark suite
// show whether it still holds.
#pragma once

#include "tree/workers.hpp"

namespace plesio::detail {

struct Thresholds {
  // What a tree costs, in pairs that brute force measures in the same time.
  double pairs_to_start_building;
  double pairs_per_built_point;
  double pairs_to_start_walking;  // A tree that has been built.
  double pairs_per_tree_query;
  double pairs_per_leaf;       // That a query visits by itself.
  double pairs_per_wide_leaf;  // Above 3 dimensions, at the best launch.
  // Above 3 dimensions, a build takes a pass for each halving.
  double pairs_to_start_pass;
  double pairs_per_point_and_pass;
  // A scan by threads is no faster with fewer queries per processor than this.
  double scan_filling_queries;
  // A scan by warps, or a split one, measures this many times fewer pairs than one by threads.
  double warp_scan_penalty;
  double split_scan_penalty;
  double wide_scan_penalty;  // Above 3 dimensions, for each 3 of them.
  // What a scan, which meets points in no order, spends more than a tree on each further neighbor.
  double pairs_per_insertion = 0;
  // The points from which a cloud's prefix is worth a scan of its own; see prefix_scan.hpp.
  int32_t prefix_scan_points = 0;

  // Queries per processor from which a thread each beats a warp each.
  int32_t scan_packet_queries;
  int32_t tree_packet_queries;
  int32_t wide_packet_queries;
  // Packets pay only while their queries share leaves.
  int32_t most_points_per_packet_query;
  int32_t most_kept_in_packets;
  // Queries per processor from which sorting them pays when each has a warp.
  int32_t sorted_queries;

  // A scan is split until each processor has this many workers, each of this many queries.
  int32_t scan_workers;
  int32_t queries_per_scan_worker;

  // Method::gemm pays from this many dimensions, points per neighbor kept, and pairs times
  // dimensions in one of its launches.
  int32_t gemm_dimensions;
  int64_t gemm_points_per_neighbor;
  double gemm_values;
  // What it costs.
  double pairs_per_gemm_pair;
  double pairs_per_gemm_query;
};

inline constexpr Thresholds native_gpu{.pairs_to_start_building = 1.1e8,
                                       .pairs_per_built_point = 170,
                                       .pairs_to_start_walking = 3e6,
                                       .pairs_per_tree_query = 1500,
                                       .pairs_per_leaf = 240,
                                       .pairs_per_wide_leaf = 240,
                                       .pairs_to_start_pass = 9e7,
                                       .pairs_per_point_and_pass = 150,
                                       .scan_filling_queries = 192,
                                       .warp_scan_penalty = 5,
                                       .split_scan_penalty = 5,
                                       .wide_scan_penalty = 1,
                                       .scan_packet_queries = 40,
                                       .tree_packet_queries = 384,
                                       .wide_packet_queries = 640,
                                       .most_points_per_packet_query = 16,
                                       .most_kept_in_packets = 192,
                                       .sorted_queries = 1024,
                                       .scan_workers = 3,
                                       .queries_per_scan_worker = 8,
                                       .gemm_dimensions = 4,
                                       .gemm_points_per_neighbor = 8,
                                       .gemm_values = 3e7,
                                       .pairs_per_gemm_pair = 1.25,
                                       .pairs_per_gemm_query = 2e4};

inline constexpr Thresholds portable_gpu{.pairs_to_start_building = 2e8,
                                         .pairs_per_built_point = 300,
                                         .pairs_to_start_walking = 4e7,
                                         .pairs_per_tree_query = 1500,
                                         .pairs_per_leaf = 600,
                                         .pairs_per_wide_leaf = 350,
                                         .pairs_to_start_pass = 6e7,
                                         .pairs_per_point_and_pass = 150,
                                         .scan_filling_queries = 256,
                                         .warp_scan_penalty = 12,
                                         .split_scan_penalty = 4,
                                         .wide_scan_penalty = 6,
                                         .scan_packet_queries = 32,
                                         .tree_packet_queries = 128,
                                         .wide_packet_queries = 384,
                                         .most_points_per_packet_query = 40,
                                         .most_kept_in_packets = 384,
                                         .sorted_queries = 1024,
                                         .scan_workers = 8,
                                         .queries_per_scan_worker = lane_count,
                                         .gemm_dimensions = 6,
                                         .gemm_points_per_neighbor = 4,
                                         .gemm_values = 2e7,
                                         .pairs_per_gemm_pair = 12,
                                         .pairs_per_gemm_query = 1.5e5};

inline constexpr Thresholds cpu{
    .pairs_to_start_building = 1e4,
    .pairs_per_built_point = 75,
    .pairs_to_start_walking = 1000,
    .pairs_per_tree_query = 15,  // Beyond what a scan spends on its list.
    .pairs_per_leaf = 150,
    .pairs_per_wide_leaf = 50,
    .pairs_to_start_pass = 5e3,
    .pairs_per_point_and_pass = 30,
    .scan_filling_queries = 0,
    .warp_scan_penalty = 4,
    .split_scan_penalty = 1,
    .wide_scan_penalty = 3.5,
    .pairs_per_insertion = 40,
    .prefix_scan_points = 257,
    .scan_packet_queries = 4,
    .tree_packet_queries = 8,
    .wide_packet_queries = 8,
    .most_points_per_packet_query = 256,
    .most_kept_in_packets = 1024,
    .sorted_queries = 1024,
    .scan_workers = 1,
    .queries_per_scan_worker = lane_count,
    .gemm_dimensions = 8,
    .gemm_points_per_neighbor = 8,
    .gemm_values = 1e7,
    .pairs_per_gemm_pair = 1,
    .pairs_per_gemm_query = 2e4};

}  // namespace plesio::detail
