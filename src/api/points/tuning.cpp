#include "api/points/tuning.hpp"

#include <algorithm>
#include <cmath>

#include <plesio/detail/search/tree.hpp>
#include "api/points/methods.hpp"
#include "api/points/thresholds.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail {
namespace {

constexpr int32_t most_slices = 1024;
constexpr int32_t smallest_slice = 1024;

class Chooser {
 public:
  Chooser(const DeviceTraits& device, const CheckedRequest& checked, const Abilities& abilities)
      : device_(device),
        checked_(checked),
        options_(checked.request.options),
        may_wait_(abilities.may_wait),
        is_serial_(abilities.has_serial_lanes),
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
    choice.scans_prefixes = options_.method == Method::automatic && by_index() && !wants_all() &&
                            !is_wide() && checked_.points.likely_size >= table_.prefix_scan_points;
    choice.packet_budget = packet_budget();
    choice.guess = guess();
    choice.fallback = fallback();
    if (choice.fallback.launch == Launch::split_points) choice.slices = slices();
    return choice;
  }

 private:
  bool is_native() const { return device_.backend == Backend::native; }
  bool wants_all() const { return takes_all(checked_.request.kind); }
  bool by_index() const { return options_.keep == Keep::first; }

  int32_t dimensions() const { return checked_.points.dimensions; }
  bool is_l2() const { return options_.norm == Norm::l2; }
  bool is_wide() const { return dimensions() > 3 || !is_l2() || checked_.is_in_box; }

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
    return need(dimensions() > most_tree_dimensions, many_dimensions) |
           need(checked_.is_in_box, periodic_box) | need(!is_l2(), other_norm) |
           need(by_index(), index_order) | need(checked_.is_periodic, images) |
           need(checked_.request.kind == SearchKind::for_each_match, callbacks) |
           need(checked_.is_index && !checked_.has_tree, no_tree);
  }

  bool serves(Method method) const { return unmet_by(method, needs()) == 0; }

  void check_served(Method method) const {
    const unsigned unmet = unmet_by(method, needs());
    if (unmet == 0) return;
    if ((needs() & callbacks) != 0) {
      fail(device_.call, "the index has no tree; it needs at most 16 coordinates, and method ",
           "automatic or tree. Use radius_search instead");
    }
    if ((unmet & periodic_box) != 0) {
      fail(device_.call, "a periodic box has no method ", to_string(method),
           "; choose automatic or tree");
    }
    if ((unmet & other_norm) != 0) {
      fail(device_.call, "norm ", to_string(options_.norm), " has no method ", to_string(method),
           "; choose automatic, tree or brute_force");
    }
    if (method == Method::gemm) {
      fail(device_.call,
           "method gemm is only for knn and ball_query with Keep::nearest, in open space");
    }
    check_method(device_, method, checked_.points);
    fail(device_.call, "method tree is not available: the index was built for brute_force");
  }

  bool has_packets(Method method) const {
    if (method == Method::brute_force)
      return !is_native() ||
             (!wants_all() && dimensions() <= 3 && checked_.kept <= most_kept_natively());
    if (!is_wide() || (wants_all() && checked_.is_periodic)) return true;
    return is_serial_ ? !by_index() : !wants_all();
  }

  bool prefers_packets(Method method) const {
    // Each pass walks the tree again, which is most of the work if that is wide.
    const int32_t most = method == Method::tree && dimensions() > 3 && !is_serial_
                             ? most_kept_in_registers
                             : table_.most_kept_in_packets;
    return has_packets(method) && checked_.kept <= most;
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
    if (!serves(Method::tree) || options_.launch == Launch::split_points)
      return method_without_tree();
    if (wants_all() && checked_.is_periodic) return Method::tree;
    if (options_.launch == Launch::thread_per_query &&
        has_packets(Method::tree) != has_packets(Method::brute_force))
      return has_packets(Method::tree) ? Method::tree : Method::brute_force;
    return cost_without_tree() > tree_cost(dimensions()) || probes() ? Method::tree
                                                                     : method_without_tree();
  }

  Method method_without_tree() const {
    const bool multiplies =
        options_.launch == Launch::automatic && serves(Method::gemm) && prefers_gemm();
    return multiplies ? Method::gemm : Method::brute_force;
  }

  // Costs are in pairs; see Thresholds.

  double cost_without_tree() const {
    const double queries = checked_.queries.rows;
    const double size = checked_.points.likely_size;
    if (method_without_tree() == Method::gemm)
      return queries * (size * table_.pairs_per_gemm_pair + table_.pairs_per_gemm_query);
    const Launch launch = scan_launch();
    const double penalty =
        launch == Launch::split_points ? table_.split_scan_penalty : table_.warp_scan_penalty;
    const bool by_threads = launch == Launch::thread_per_query;
    const double narrow = by_threads ? 1 : penalty;
    const double wide = std::max(1.5 * narrow, table_.wide_scan_penalty) * dimensions() / 3;
    const bool by_packets =
        by_threads || (!is_native() && scans_packets(launch, checked_.queries.rows));
    const double filling =
        by_packets ? table_.scan_filling_queries * device_.processors / (by_threads ? 1 : slices())
                   : 0;
    const double insertions = std::clamp<double>(checked_.kept - 1, 0, size) / (by_index() ? 4 : 1);
    return std::max(queries, filling / narrow) * size * (dimensions() <= 3 ? narrow : wide) +
           queries * insertions * table_.pairs_per_insertion;
  }

  /// For points that fill this many dimensions evenly.
  double tree_cost(int32_t filled) const {
    const double size = checked_.points.likely_size;
    const double leaves = filled <= 3 ? 0 : std::min(8 * std::pow(1.75, filled - 3), size / fanout);
    const double walks =
        checked_.queries.rows * (table_.pairs_per_tree_query + leaves * table_.pairs_per_wide_leaf);
    if (checked_.has_tree) return walks + table_.pairs_to_start_walking;
    const double rows = checked_.points.rows;
    if (dimensions() <= 3)
      return walks + table_.pairs_to_start_building + rows * table_.pairs_per_built_point;
    const double passes = 1 + std::log2(std::max(size / fanout, 2.0));
    return walks + passes * (table_.pairs_to_start_pass + rows * table_.pairs_per_point_and_pass);
  }

  /// Whether points of a lower intrinsic dimension would gain enough to risk building a tree. The
  /// portable products cannot be called off from the device.
  bool probes() const {
    return dimensions() > 3 && method_without_tree() == Method::gemm &&
           (may_wait_ || is_native() || device_.is_host) &&
           cost_without_tree() > 2 * tree_cost(3) &&
           cost_without_tree() < 2 * tree_cost(dimensions());
  }

  Fallback fallback() const {
    constexpr int32_t smallest_cloud = 1 << 14;
    constexpr double fewest_leaves = 256;
    if (options_.method != Method::automatic || by_index() || !serves(Method::brute_force))
      return {};
    const double leaves = cost_without_tree() / std::max(checked_.queries.rows, 1) /
                          (dimensions() > 3 ? table_.pairs_per_wide_leaf : table_.pairs_per_leaf);
    const auto patience = [&](double least) {
      return static_cast<int32_t>(std::clamp<double>(leaves, least, largest<int32_t>));
    };
    if (probes()) return {patience(1), Method::gemm, Launch::warp_per_query};
    // Points lie among themselves, and a scan by warps is no faster than a walk over all leaves.
    if (checked_.is_self_search || checked_.points.likely_size < smallest_cloud ||
        dimensions() > 3 || scan_launch() == Launch::warp_per_query)
      return {};
    return {patience(fewest_leaves), Method::brute_force, scan_launch()};
  }

  Launch tree_launch() const {
    const bool share_leaves = points_per_query() <= table_.most_points_per_packet_query;
    // Packets need sorted queries, which a self-search has anyway.
    const bool has_wide_leaves =
        is_wide() && !fits_3d_packets(dimensions(), checked_.is_in_box, checked_.kept);
    const int32_t enough =
        (has_wide_leaves ? table_.wide_packet_queries : table_.tree_packet_queries) /
        (checked_.is_self_search ? 2 : 1);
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
    const double growth = (is_wide() ? 2 : 1) * std::pow(1.9, std::max(dimensions() - 3, 0));
    return static_cast<int32_t>(
        std::min<double>(growth * static_cast<double>(patience * budget), largest<int32_t>));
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
    if (plan.launch != Launch::thread_per_query || has_packets(plan.method)) return;
    if (plan.method == Method::tree) {
      fail(device_.call,
           "above 3 coordinates, under another norm than l2 or in a periodic box, the tree has "
           "launch thread_per_query only for ",
           is_serial_ ? "the nearest points" : "knn and ball_query");
    } else {
      fail(device_.call,
           "on backend native, launch thread_per_query is only for the tree, or for knn and ",
           "ball_query with at most 3 coordinates, and for at most ", most_kept_natively(),
           " neighbors");
    }
  }

  const DeviceTraits& device_;
  const CheckedRequest& checked_;
  const BallQueryOptions& options_;
  bool may_wait_;
  bool is_serial_;
  const Thresholds& table_;
};

}  // namespace

Choice choose(const DeviceTraits& device, const CheckedRequest& checked,
              const Abilities& abilities) {
  return Chooser(device, checked, abilities).choose();
}

}  // namespace plesio::detail
