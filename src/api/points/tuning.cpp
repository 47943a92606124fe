#include "api/points/tuning.hpp"

#include <algorithm>

#include "api/points/methods.hpp"
#include "runtime/errors.hpp"
#include "tree/workers.hpp"

namespace plesio::detail {
namespace {

struct Thresholds {
  // What a tree costs, in pairs that brute force measures in the same time.
  double pairs_to_start_building;
  double pairs_per_built_point;
  double pairs_to_start_walking;  // A tree that has been built.
  double pairs_per_tree_query;
  // A scan by threads is no faster with fewer queries per processor than this.
  double scan_filling_queries;
  // A scan by warps, or a split one, measures this many times fewer pairs than one by threads.
  double warp_scan_penalty;
  double split_scan_penalty;

  // Queries per processor from which a thread each beats a warp each.
  int32_t scan_packet_queries;
  int32_t tree_packet_queries;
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
};

constexpr Thresholds native_gpu{.pairs_to_start_building = 1.1e8,
                                .pairs_per_built_point = 170,
                                .pairs_to_start_walking = 3e6,
                                .pairs_per_tree_query = 1500,
                                .scan_filling_queries = 192,
                                .warp_scan_penalty = 5,
                                .split_scan_penalty = 5,
                                .scan_packet_queries = 40,
                                .tree_packet_queries = 384,
                                .most_points_per_packet_query = 16,
                                .most_kept_in_packets = most_kept_in_registers,
                                .sorted_queries = 1024,
                                .scan_workers = 3,
                                .queries_per_scan_worker = 8,
                                .gemm_dimensions = 4,
                                .gemm_points_per_neighbor = 8,
                                .gemm_values = 3e7};

constexpr Thresholds portable_gpu{.pairs_to_start_building = 1e8,
                                  .pairs_per_built_point = 300,
                                  .pairs_to_start_walking = 4e7,
                                  .pairs_per_tree_query = 1500,
                                  .scan_filling_queries = 256,
                                  .warp_scan_penalty = 12,
                                  .split_scan_penalty = 4,
                                  .scan_packet_queries = 32,
                                  .tree_packet_queries = 128,
                                  .most_points_per_packet_query = 40,
                                  .most_kept_in_packets = 1024,
                                  .sorted_queries = 1024,
                                  .scan_workers = 8,
                                  .queries_per_scan_worker = lane_count,
                                  .gemm_dimensions = 6,
                                  .gemm_points_per_neighbor = 4,
                                  .gemm_values = 4e5};

constexpr Thresholds cpu{.pairs_to_start_building = 1e4,
                         .pairs_per_built_point = 75,
                         .pairs_to_start_walking = 1000,
                         .pairs_per_tree_query = 15,  // Beyond what a scan spends on its list.
                         .scan_filling_queries = 0,
                         .warp_scan_penalty = 4,
                         .split_scan_penalty = 1,
                         .scan_packet_queries = 4,
                         .tree_packet_queries = 8,
                         .most_points_per_packet_query = 256,
                         .most_kept_in_packets = 1024,
                         .sorted_queries = 1024,
                         .scan_workers = 1,
                         .queries_per_scan_worker = lane_count,
                         .gemm_dimensions = 16,
                         .gemm_points_per_neighbor = 8,
                         .gemm_values = 1e7};

constexpr int32_t most_slices = 1024;
constexpr int32_t smallest_slice = 1024;

class Chooser {
 public:
  Chooser(const DeviceTraits& device, const CheckedRequest& checked)
      : device_(device),
        checked_(checked),
        options_(checked.request.options),
        table_(device.is_host ? cpu
               : is_native()  ? native_gpu
                              : portable_gpu) {}

  Choice choose() const {
    Choice choice;
    choice.plan = {device_.backend, method(), options_.launch};
    check_served(choice.plan.method);
    if (choice.plan.method == Method::gemm) {
      check_gemm_launch();
      choice.plan.launch = Launch::warp_per_query;
      return choice;
    }
    if (choice.plan.launch == Launch::automatic) {
      choice.plan.launch = choice.plan.method == Method::tree ? tree_launch() : scan_launch();
    }
    check(choice.plan);

    if (choice.plan.launch == Launch::split_points) choice.slices = slices();
    if (choice.plan.method != Method::tree) return choice;
    choice.sorts_queries =
        !checked_.is_self_search &&
        (choice.plan.launch == Launch::thread_per_query || has_queries(table_.sorted_queries));
    choice.scans_prefixes = options_.method == Method::automatic && by_index() && !wants_all();
    choice.packet_budget = packet_budget();
    choice.guess = guess();
    return choice;
  }

 private:
  bool is_native() const { return device_.backend == Backend::native; }
  bool wants_all() const { return takes_all(checked_.request.kind); }
  bool by_index() const { return options_.keep == Keep::first; }

  bool is_l2() const { return checked_.request.norm == Norm::l2; }

  int32_t most_kept_natively() const {
    return is_l2() ? most_kept_in_registers : most_kept_under_other_norms;
  }

  bool has_queries(int64_t per_processor) const {
    return checked_.queries.rows >= per_processor * device_.processors;
  }

  int64_t points_per_query() const {
    return checked_.points.rows / std::max(checked_.queries.rows, 1);
  }

  unsigned needs() const {
    const auto need = [](bool holds, Need what) { return holds ? what : 0U; };
    return need(checked_.points.dimensions > 3, many_dimensions) | need(!is_l2(), other_norm) |
           need(by_index(), index_order) | need(checked_.is_periodic, images) |
           need(checked_.request.kind == SearchKind::for_each_match, callbacks) |
           need(checked_.is_index && !checked_.has_tree, no_tree);
  }

  bool serves(Method method) const { return unmet_by(method, needs()) == 0; }

  void check_served(Method method) const {
    const unsigned unmet = unmet_by(method, needs());
    if (unmet == 0) return;
    if ((needs() & callbacks) != 0) {
      fail(device_.call, "the index has no tree; it needs at most 3 coordinates, and method ",
           "automatic or tree. Use radius_search instead");
    }
    if ((unmet & other_norm) != 0) {
      fail(device_.call, "norm l1 has no method ", to_string(method),
           "; choose automatic or brute_force");
    }
    if (method == Method::gemm) {
      fail(device_.call,
           "method gemm is only for knn and ball_query with Keep::nearest, in open space");
    }
    check_method(device_, method, checked_.points);
    fail(device_.call, "method tree is not available: the index was built for brute_force");
  }

  bool has_packets(Method method) const {
    if (!is_native()) return true;
    if (wants_all()) return method == Method::tree;
    return checked_.points.dimensions <= 3 && checked_.kept <= most_kept_natively();
  }

  bool prefers_packets(Method method) const {
    return has_packets(method) && checked_.kept <= table_.most_kept_in_packets;
  }

  bool prefers_gemm() const {
    const CloudShape& points = checked_.points;
    const int32_t queries_per_cloud = checked_.queries.rows / std::max(points.count, 1);
    double queries = is_native() ? checked_.queries.rows : queries_per_cloud;
    if (!is_native() && !device_.is_host) {
      // The products go cloud by cloud, so the host must know where each ends. A scan takes all
      // clouds at once, and until they fill the device its time follows their size alone.
      constexpr int32_t filling_clouds = 32;
      if (points.packed) return false;
      queries /= square(std::clamp<double>(points.count, 1, filling_clouds));
    }
    return points.dimensions >= table_.gemm_dimensions && queries_per_cloud >= 16 &&
           points.likely_size >= table_.gemm_points_per_neighbor * checked_.kept &&
           queries * points.likely_size * points.dimensions >= table_.gemm_values;
  }

  void check_gemm_launch() const {
    if (options_.launch != Launch::automatic && options_.launch != Launch::warp_per_query) {
      fail(device_.call, "method gemm has no launch ", to_string(options_.launch),
           "; choose automatic or warp_per_query");
    }
  }

  Method method() const {
    if (options_.method != Method::automatic) return options_.method;
    if (!serves(Method::brute_force)) return Method::tree;
    if (options_.launch == Launch::automatic && serves(Method::gemm) && prefers_gemm())
      return Method::gemm;
    if (!serves(Method::tree) || options_.launch == Launch::split_points)
      return Method::brute_force;
    if (wants_all() && checked_.is_periodic) return Method::tree;
    if (options_.launch == Launch::thread_per_query && has_packets(Method::tree) &&
        !has_packets(Method::brute_force))
      return Method::tree;

    const double queries = checked_.queries.rows;
    const Launch launch = scan_launch();
    const double penalty =
        launch == Launch::split_points ? table_.split_scan_penalty : table_.warp_scan_penalty;
    const double scan_queries =
        launch == Launch::thread_per_query
            ? std::max(queries, table_.scan_filling_queries * device_.processors)
            : queries * penalty;
    const double scan = scan_queries * checked_.points.likely_size;
    double tree = queries * table_.pairs_per_tree_query;
    if (checked_.has_tree) {
      tree += table_.pairs_to_start_walking;
    } else {
      tree += table_.pairs_to_start_building + checked_.points.rows * table_.pairs_per_built_point;
    }
    return scan <= tree ? Method::brute_force : Method::tree;
  }

  Launch tree_launch() const {
    const bool share_leaves = points_per_query() <= table_.most_points_per_packet_query;
    // Packets need sorted queries, which a self-search has anyway.
    const int32_t enough = table_.tree_packet_queries / (checked_.is_self_search ? 2 : 1);
    return prefers_packets(Method::tree) && share_leaves && has_queries(enough)
               ? Launch::thread_per_query
               : Launch::warp_per_query;
  }

  Launch scan_launch() const {
    if (!wants_all() && slices() > 1) return Launch::split_points;
    return prefers_packets(Method::brute_force) && has_queries(table_.scan_packet_queries)
               ? Launch::thread_per_query
               : Launch::warp_per_query;
  }

  int32_t slices() const {
    const int64_t queries = std::max(checked_.queries.rows, 1);
    const int64_t kept = std::max(checked_.kept, 1);
    const int64_t for_occupancy = int64_t{device_.processors} * table_.scan_workers /
                                  divide_up(queries, table_.queries_per_scan_worker);
    const bool forced = options_.launch == Launch::split_points;
    const int64_t for_size =
        checked_.points.likely_size / std::max<int64_t>(smallest_slice, 8 * kept);
    const int64_t for_memory = 2 * (checked_.points.rows + queries) / (queries * kept);
    return static_cast<int32_t>(std::clamp<int64_t>(std::min({for_occupancy, for_size, for_memory}),
                                                    forced ? 2 : 1, most_slices));
  }

  // Some four times the steps that a packet of uniform queries takes. On a GPU a long packet is
  // still cheaper than its stragglers, if there are enough others to keep the GPU busy meanwhile.
  int32_t packet_budget() const {
    const int64_t per_neighbor = by_index() ? 16 : 4;
    const int64_t budget =
        128 + per_neighbor * checked_.kept + 16 * std::min<int64_t>(points_per_query(), 64);
    const int64_t rounds = checked_.queries.rows / (int64_t{1024} * device_.processors);
    const int64_t patience =
        !device_.is_host && !by_index() ? std::clamp<int64_t>(rounds, 1, 8) : 1;
    return static_cast<int32_t>(std::min<int64_t>(patience * budget, largest<int32_t>));
  }

  // In a plane, such a ball holds some twice the neighbors wanted, and in space more.
  float guess() const {
    if (by_index()) return 0;
    const float share = (static_cast<float>(checked_.kept) + 6) / 22;
    return 1.6F * (checked_.points.dimensions == 1 ? share * share : share);
  }

  void check(const Plan& plan) const {
    if (plan.launch == Launch::split_points && (plan.method == Method::tree || wants_all())) {
      fail(device_.call, "launch split_points is only for knn and ball_query by brute_force");
    }
    if (plan.launch == Launch::thread_per_query && !has_packets(plan.method)) {
      fail(device_.call,
           "on backend native, launch thread_per_query is only for the tree, or for knn and ",
           "ball_query with at most 3 coordinates, and for at most ", most_kept_natively(),
           " neighbors");
    }
  }

  const DeviceTraits& device_;
  const CheckedRequest& checked_;
  const BallQueryOptions& options_;
  const Thresholds& table_;
};

}  // namespace

Choice choose(const DeviceTraits& device, const CheckedRequest& checked) {
  return Chooser(device, checked).choose();
}

}  // namespace plesio::detail
