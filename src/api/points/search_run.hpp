#pragma once

#include <algorithm>
#include <utility>

#include "api/points/inputs.hpp"
#include "api/points/probe.hpp"
#include "api/points/search_audit.hpp"
#include "api/points/stored_points.hpp"
#include "api/points/tree_walk.hpp"
#include "runtime/access.hpp"
#include "tree/build.hpp"
#include "tree/kernels.hpp"
#include "tree/periodic/wrap.hpp"
#include "tree/prefix_scan.hpp"

namespace plesio::detail {

/// Fills in the distances that packets leave out in index order under a wide metric.
template <class Scalar>
struct MeasureRows {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item / search.kept);
    const auto column = static_cast<int32_t>(item % search.kept);
    const auto index = static_cast<int32_t>(search.rows.indices.get(row, column));
    if (index < 0) return;
    const int32_t cloud = search.queries.cloud_of(row);
    search.rows.distances.set(
        row, column, search.distance(cloud, row - search.queries.span(cloud).begin, index));
  }

  SearchParameters<Scalar> search;
};

/// The steps of one search. Constructing it takes all of its memory, and writes nothing.
template <class Device, class Scalar>
class SearchRun {
 public:
  SearchRun(const Device& device, Scratch& scratch, const SearchTarget<Scalar>& target,
            const CheckedRequest& checked, Audit<Device>& audit)
      : device_(device),
        audit_(audit),
        target_(target),
        index_(target.index),
        checked_(checked),
        may_wait_(scratch.may_wait()),
        choice_(choose(device.traits(), checked, {may_wait_, Device::Lanes::is_serial})) {
    scratch.carve([&](Carver& carver) {
      audit.carve(carver);
      if (index_ == nullptr) points_ = {carver, target.points, checked.points, false};
      if (!checked.is_self_search)
        queries_ = {carver, request().queries, checked.queries, checked.is_in_box};
      if (uses_gemm()) return;
      if (uses_tree()) carve_for_tree(carver);
      carve_for_scan(carver);
      carve_spill(carver);
    });
  }

  SearchParameters<Scalar>& search() { return arguments_.search; }
  bool uses_gemm() const { return choice_.plan.method == Method::gemm; }

  /// Null until `sort`, and where sorting the queries does not pay.
  const Point<Scalar>* sorted_queries() const { return arguments_.sorted_queries; }

  /// If the call may wait, it throws for bad values here.
  void read_inputs() {
    const BallQueryOptions& options = request().options;
    SearchParameters<Scalar>& search = arguments_.search;
    search.points = index_ != nullptr ? index_->clouds : points_.read(device_);
    search.queries = checked_.is_self_search ? search.points : queries_.read(device_);
    if (index_ != nullptr) search.metric = index_->metric;
    search.metric.dimensions = std::max(checked_.points.dimensions, checked_.queries.dimensions);
    search.metric.norm = options.norm;
    if (!checked_.is_self_search) move_into_box(device_, search.queries, search.metric);
    search.rule = {options.strict,
                   options.norm != Norm::l2 || Access::is_squared(request().radius)};
    search.limit = limit_of<Scalar>(Access::value(request().radius), search.rule);
    search.radii = {Access::per_query(request().radius), false};
    search.kept = checked_.kept;
    search.takes_all = takes_all(request().kind);
    search.by_index = options.keep == Keep::first;
    search.exclude_self = options.exclude_self;

    if (!audit_.waits()) return;
    audit_inputs();
    audit_.conclude([&] { explain_request(device_, target_, request()); });
  }

  /// The last step of a call that does not wait.
  void audit_results() {
    if (audit_.waits()) return;
    if (checked_.queries.rows != 0 && checked_.points.rows != 0) {
      audit_.follow_kernel();
    }
    audit_inputs();
  }

  /// Tries to finish a ball query without the tree. Returns whether it is known to have done so.
  bool finish_by_scanning_prefixes() {
    if (!choice_.scans_prefixes) return false;
    scan_prefixes(device_, arguments_.search, prefix_counts_, finished_);
    arguments_.search.finished = finished_;
    if (!may_wait_ || device_.read(prefix_counts_).unfinished != 0) return false;
    choice_.plan.method = Method::brute_force;
    choice_.plan.launch = Launch::thread_per_query;
    return true;
  }

  /// Where either may win, tries the tree on a sample, and so settles `uses_gemm`. A call that must
  /// not wait runs both, starting with `gemm(is_needed)`, and the loser finds nothing to do.
  template <class Gemm>
  void weigh_against_gemm(const Gemm& gemm) {
    if (choice_.fallback.method != Method::gemm) return;
    sort();
    probe_.run(device_, arguments_, choice_.fallback.patience);
    if (!Device::is_host && !may_wait_) {
      gemm(probe_.tree_loses());
      arguments_.chosen = probe_.choose_queries(device_);
    } else if (device_.read(probe_.tree_loses())) {
      choice_.plan = {choice_.plan.backend, Method::gemm, choice_.fallback.launch};
    }
  }

  void sort() {
    if (!uses_tree() || std::exchange(is_sorted_, true)) return;
    if (index_ == nullptr)
      build_tree(device_, arguments_.search.points, arguments_.tree, sort_buffers_,
                 tightens_leaves());
    if (choice_.sorts_queries)
      sort_points(device_, arguments_.search.queries, query_order_, sort_buffers_);
    arguments_.sorted_queries =
        checked_.is_self_search ? arguments_.tree.points : query_order_.points;
  }

  void run() const {
    if (collects_by_packets())
      return MatchKernels<Device, Scalar>::collect(device_, matches(), arguments_.search);
    KernelArguments<Scalar> arguments = arguments_;
    arguments.launch = choice_.plan.launch;
    uses_tree() ? walk_.run(device_, arguments) : scan_points(device_, arguments);
    const SearchParameters<Scalar>& search = arguments.search;
    if (!Device::Lanes::is_serial && search.lacks_distances() && search.metric.is_wide() &&
        arguments.launch == Launch::thread_per_query) {
      device_.for_each("plesio::measure_rows", int64_t{search.queries.rows} * search.kept,
                       MeasureRows<Scalar>{search});
    }
  }

  /// After `run` has filled them.
  void finish_lists() const {
    const bool are_sorted = !uses_tree() && !checked_.is_periodic;
    MatchKernels<Device, Scalar>::finish_lists(device_, matches(), arguments_.search, are_sorted);
  }

  void call_back(const Callback<Scalar>& callback) const {
    MatchKernels<Device, Scalar>::call_back(device_, matches(), callback);
  }

  void report() const {
    if (Plan* plan = request().options.plan; plan != nullptr) *plan = choice_.plan;
  }

 private:
  const PointRequest& request() const { return checked_.request; }
  bool uses_tree() const { return choice_.plan.method == Method::tree; }

  /// Other queries find their home leaf by the curve's order, and a short search gains too little.
  bool tightens_leaves() const {
    return checked_.is_self_search && choice_.plan.launch == Launch::thread_per_query &&
           (checked_.kept >= 8 || takes_all(request().kind));
  }

  bool collects_by_packets() const {
    return takes_all(request().kind) &&
           (checked_.is_periodic ||
            (uses_tree() && choice_.plan.launch == Launch::thread_per_query));
  }

  MatchSearch<Scalar> matches() const {
    const bool shares_leaves = uses_tree() && choice_.plan.launch == Launch::thread_per_query;
    return {.set = arguments_.search,
            .tree = index_ != nullptr ? index_->tree : arguments_.tree,
            .periodicity = index_ != nullptr ? index_->periodicity : Periodicity<Scalar>{},
            .sorted_queries = arguments_.sorted_queries,
            .packet_size = shares_leaves ? lane_count : 1};
  }

  void audit_inputs() {
    const SearchParameters<Scalar>& search = arguments_.search;
    const auto k = static_cast<int32_t>(request().k);
    const bool has_new_points = index_ == nullptr || !index_->is_audited;
    // With a radius, finding nothing is the right answer for a far query.
    const bool wants_any_distance = !checked_.is_self_search && search.metric.norm == Norm::l2 &&
                                    request().kind == SearchKind::knn && !search.radii.given() &&
                                    search.limit == largest<Scalar>;
    if (has_new_points || wants_any_distance || queries_.faults() != nullptr) {
      audit_.check_clouds(
          search.points, index_ != nullptr ? index_->faults : points_.faults(),
          has_new_points && search.metric.norm == Norm::l2,
          AuditedRows<Scalar>{search.queries, queries_.faults(), search.rows, k, wants_any_distance,
                              ScaleCheck<Scalar>(search.queries)},
          search.queries.rows);
    }
    if (search.radii.given() && !Device::is_host) {
      device_.for_each("plesio::audit_radii", search.queries.rows,
                       AuditRadii<Scalar, typename Device::Atomics>{
                           search.radii, search.rows, k, !audit_.waits(), audit_.reporter()});
    }
    if (search.takes_all && checked_.is_periodic) {
      device_.for_each("plesio::audit_images", search.queries.rows,
                       AuditImages<Scalar, typename Device::Atomics>{
                           search, index_->periodicity, index_->tree.points, !audit_.waits(),
                           audit_.reporter()});
    }
  }

  void carve_for_tree(Carver& carver) {
    const int32_t queries = checked_.queries.rows;
    arguments_.tree =
        index_ != nullptr ? index_->tree : carve_tree<Scalar>(carver, checked_.points);
    if (choice_.sorts_queries) query_order_ = carve_order<Scalar>(carver, checked_.queries);
    sort_buffers_ = {carver, device_, checked_.points,
                     std::max(index_ == nullptr ? checked_.points.rows : 0,
                              choice_.sorts_queries ? queries : 0)};
    walk_ = {carver, choice_, queries, checked_.kept};
    if (choice_.fallback.method == Method::gemm) probe_ = {carver, queries};
    if (choice_.scans_prefixes) {
      prefix_counts_ = carver.take<PrefixScanCounts>(1);
      finished_ = carver.take<bool>(queries);
    }
  }

  void carve_for_scan(Carver& carver) {
    if (choice_.slices == 1) return;
    arguments_.slices = choice_.slices;
    arguments_.partials = carver.take<Candidate<Scalar>>(int64_t{checked_.queries.rows} *
                                                         checked_.kept * arguments_.slices);
  }

  /// Kernels run one after another, so they can share it.
  void carve_spill(Carver& carver) {
    using Lanes = typename Device::Lanes;
    const DeviceTraits& traits = device_.traits();
    const SearchShape shape = {checked_.queries.rows, checked_.points.dimensions, checked_.kept,
                               arguments_.slices, sizeof(Scalar)};
    size_t bytes = 0;
    const auto fit = [&](const WorkerNeed& need) {
      bytes = std::max(bytes, need.spill_bytes(traits));
    };
    fit(single_query_need(traits, shape, sizeof(Candidate<Scalar>), Lanes::is_serial));
    if (!Lanes::is_serial && uses_tree()) fit(bucket_need(traits, shape));
    const bool has_packets = choice_.plan.launch != Launch::warp_per_query;
    if (Lanes::is_serial && uses_tree() && has_packets) fit(SurvivorLayout(shape).need(shape));
    if (!Lanes::is_native && (uses_tree() ? walk_.may_give_up() : has_packets))
      fit(PacketLayout(shape).need(shape));
    arguments_.spill = carver.take<std::byte>(static_cast<int64_t>(bytes));
  }

  const Device& device_;
  Audit<Device>& audit_;
  const SearchTarget<Scalar>& target_;
  const StoredPoints<Scalar>* index_;
  const CheckedRequest& checked_;
  bool may_wait_;
  Choice choice_;

  Input<Scalar> points_;
  Input<Scalar> queries_;
  KeyedTree<Scalar> query_order_;
  SortBuffers<Scalar> sort_buffers_;
  bool is_sorted_ = false;
  TreeWalk<Device, Scalar> walk_;
  Probe probe_;
  PrefixScanCounts* prefix_counts_ = nullptr;
  bool* finished_ = nullptr;
  KernelArguments<Scalar> arguments_;
};

}  // namespace plesio::detail
