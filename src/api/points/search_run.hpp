#pragma once

#include <algorithm>

#include "api/points/inputs.hpp"
#include "api/points/search_audit.hpp"
#include "api/points/stored_points.hpp"
#include "api/points/tuning.hpp"
#include "runtime/access.hpp"
#include "tree/build.hpp"
#include "tree/kernels.hpp"
#include "tree/prefix_scan.hpp"

namespace plesio::detail {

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
        choice_(choose(device.traits(), checked)) {
    scratch.carve([&](Carver& carver) {
      audit.carve(carver);
      if (index_ == nullptr) points_ = {carver, target.points, checked.points, false};
      if (!checked.is_self_search) queries_ = {carver, request().queries, checked.queries, false};
      if (uses_gemm()) return;
      uses_tree() ? carve_for_tree(carver) : carve_for_scan(carver);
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
    search.norm = request().norm;
    search.rule = {options.strict, search.norm != Norm::l2 || Access::is_squared(request().radius)};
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

  void sort() {
    if (!uses_tree()) return;
    if (index_ == nullptr)
      build_tree(device_, arguments_.search.points, arguments_.tree, sort_buffers_);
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
    if (!uses_tree()) return scan_points(device_, arguments);
    if (arguments.launch == Launch::thread_per_query) {
      device_.clear(arguments.stragglers.count, sizeof(int32_t));
      search_tree(device_, arguments);
      arguments.launch = Launch::warp_per_query;
      arguments.resumes = true;
    }
    search_tree(device_, arguments);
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
    const bool wants_any_distance = !checked_.is_self_search && search.norm == Norm::l2 &&
                                    request().kind == SearchKind::knn && !search.radii.given() &&
                                    search.limit == largest<Scalar>;
    if (has_new_points || wants_any_distance || queries_.faults() != nullptr) {
      audit_.check_clouds(
          search.points, index_ != nullptr ? index_->faults : points_.faults(),
          has_new_points && search.norm == Norm::l2,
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
    sort_buffers_ = {carver, device_,
                     std::max(index_ == nullptr ? checked_.points.rows : 0,
                              choice_.sorts_queries ? queries : 0)};
    if (choice_.plan.launch == Launch::thread_per_query && !takes_all(request().kind)) {
      arguments_.stragglers = {carver.take<int32_t>(queries), carver.take<int32_t>(1),
                               choice_.packet_budget};
      arguments_.guess = choice_.guess;
    }
    if (choice_.scans_prefixes) {
      prefix_counts_ = carver.take<PrefixScanCounts>(1);
      finished_ = carver.take<bool>(queries);
    }
  }

  void carve_for_scan(Carver& carver) {
    if (choice_.plan.launch != Launch::split_points) return;
    arguments_.slices = choice_.slices;
    arguments_.partials = carver.take<Candidate<Scalar>>(int64_t{checked_.queries.rows} *
                                                         checked_.kept * arguments_.slices);
  }

  /// Kernels run one after another, so they can share it.
  void carve_spill(Carver& carver) {
    const DeviceTraits& traits = device_.traits();
    const SearchShape shape{checked_.queries.rows, checked_.points.dimensions, checked_.kept,
                            arguments_.slices, sizeof(Scalar)};
    size_t bytes =
        single_query_need(traits, shape, sizeof(Candidate<Scalar>), Device::Lanes::is_serial)
            .spill_bytes(traits);
    if (Device::Lanes::is_serial && uses_tree() &&
        choice_.plan.launch == Launch::thread_per_query) {
      bytes = std::max(bytes, SurvivorLayout(shape).need(shape).spill_bytes(traits));
    } else if (!Device::Lanes::is_native && choice_.plan.launch != Launch::warp_per_query) {
      bytes = std::max(bytes, PacketLayout(shape).need(shape).spill_bytes(traits));
    }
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
  PrefixScanCounts* prefix_counts_ = nullptr;
  bool* finished_ = nullptr;
  KernelArguments<Scalar> arguments_;
};

}  // namespace plesio::detail
