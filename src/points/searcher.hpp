#pragma once

#include <algorithm>

#include "core/access.hpp"
#include "points/build_tree.hpp"
#include "points/head_scan.hpp"
#include "points/inputs.hpp"
#include "points/job.hpp"
#include "points/search_audit.hpp"
#include "points/stored_points.hpp"
#include "points/tuning.hpp"

namespace plesio::detail {

/// The steps of one search. Constructing it takes all of its memory, and writes nothing.
template <class Device, class Scalar>
class Searcher {
 public:
  Searcher(const Device& device, Scratch& scratch, const Searched<Scalar>& searched,
           const Problem& problem, Audit<Device>& audit)
      : device_(device),
        audit_(audit),
        searched_(searched),
        index_(searched.index),
        problem_(problem),
        may_wait_(scratch.may_wait()),
        choice_(choose(device.traits(), problem)) {
    scratch.carve([&](Carver& carver) {
      audit.carve(carver);
      if (index_ == nullptr) points_ = {carver, searched.points, problem.points, false};
      if (!problem.is_self_search) queries_ = {carver, request().queries, problem.queries, false};
      if (uses_gemm()) return;
      uses_tree() ? carve_for_tree(carver) : carve_for_scan(carver);
      carve_spill(carver);
    });
  }

  Search<Scalar>& search() { return job_.search; }
  bool uses_gemm() const { return choice_.plan.method == Method::gemm; }

  /// Null until `sort`, and where sorting the queries does not pay.
  const Point<Scalar>* sorted_queries() const { return job_.sorted_queries; }

  /// If the call may wait, it throws for bad values here.
  void read_inputs() {
    const BallQueryOptions& options = request().options;
    Search<Scalar>& search = job_.search;
    search.points = index_ != nullptr ? index_->clouds : points_.read(device_);
    search.queries = problem_.is_self_search ? search.points : queries_.read(device_);
    search.norm = request().norm;
    search.limit = limit_of<Scalar>(Access::value(request().radius), options.strict, search.norm);
    search.radii = {Access::per_query(request().radius), false};
    search.kept = problem_.kept;
    search.strict = options.strict;
    search.by_index = options.keep == Keep::first;
    search.exclude_self = options.exclude_self;

    if (!audit_.waits()) return;
    audit_inputs();
    audit_.conclude([&] { explain_request(device_, searched_, request()); });
  }

  /// The last step of a call that does not wait.
  void audit_results() {
    if (!audit_.waits()) audit_inputs();
  }

  /// Tries to finish a ball query without the tree. Returns whether it is known to have done so.
  bool finish_by_scanning_heads() {
    if (!choice_.scans_heads) return false;
    scan_heads(device_, job_.search, head_counts_, finished_);
    job_.search.finished = finished_;
    if (!may_wait_ || device_.read(head_counts_).unfinished != 0) return false;
    choice_.plan.method = Method::brute_force;
    choice_.plan.launch = Launch::thread_per_query;
    return true;
  }

  void sort() {
    if (!uses_tree()) return;
    if (index_ == nullptr) build_tree(device_, job_.search.points, job_.tree, sort_buffers_);
    if (choice_.sorts_queries)
      sort_points(device_, job_.search.queries, query_order_, sort_buffers_);
    job_.sorted_queries = problem_.is_self_search ? job_.tree.points : query_order_.points;
  }

  void run() const {
    using Run = Kernels<Device, Scalar>;
    Job<Scalar> job = job_;
    job.launch = choice_.plan.launch;
    if (!uses_tree()) return Run::scan_points(device_, job);
    if (job.launch == Launch::thread_per_query) {
      device_.clear(job.stragglers.count, sizeof(int32_t));
      Run::search_tree(device_, job);
      job.launch = Launch::warp_per_query;
      job.resumes = true;
    }
    Run::search_tree(device_, job);
  }

  void report() const {
    if (Plan* plan = request().options.plan; plan != nullptr) *plan = choice_.plan;
  }

 private:
  const PointRequest& request() const { return problem_.request; }
  bool uses_tree() const { return choice_.plan.method == Method::tree; }

  void audit_inputs() {
    const Search<Scalar>& search = job_.search;
    const auto k = static_cast<int32_t>(request().k);
    const bool has_new_points = index_ == nullptr || !index_->is_audited;
    if (has_new_points || queries_.faults() != nullptr) {
      audit_.check_clouds(search.points, index_ != nullptr ? index_->faults : points_.faults(),
                          has_new_points && search.norm == Norm::l2,
                          AuditedRows<Scalar>{search.queries, queries_.faults(), search.rows, k},
                          search.queries.rows);
    }
    if (search.radii.given() && !Device::is_host) {
      device_.for_each("plesio::audit_radii", search.queries.rows,
                       AuditRadii<Scalar, typename Device::Atomics>{
                           search.radii, search.rows, k, !audit_.waits(), audit_.reporter()});
    }
  }

  void carve_for_tree(Carver& carver) {
    const int32_t queries = problem_.queries.rows;
    job_.tree = index_ != nullptr ? index_->tree : carve_tree<Scalar>(carver, problem_.points);
    if (choice_.sorts_queries) query_order_ = carve_order<Scalar>(carver, problem_.queries);
    sort_buffers_ = {carver, device_,
                     std::max(index_ == nullptr ? problem_.points.rows : 0,
                              choice_.sorts_queries ? queries : 0)};
    if (choice_.plan.launch == Launch::thread_per_query) {
      job_.stragglers = {carver.take<int32_t>(queries), carver.take<int32_t>(1),
                         choice_.packet_budget};
      job_.guess = choice_.guess;
    }
    if (choice_.scans_heads) {
      head_counts_ = carver.take<HeadScanCounts>(1);
      finished_ = carver.take<bool>(queries);
    }
  }

  void carve_for_scan(Carver& carver) {
    if (choice_.plan.launch != Launch::split_points) return;
    job_.slices = choice_.slices;
    job_.partials =
        carver.take<Entry<Scalar>>(int64_t{problem_.queries.rows} * problem_.kept * job_.slices);
  }

  void carve_spill(Carver& carver) {
    const int32_t queries = problem_.queries.rows;
    const WorkerShape worker{choice_.plan.launch, queries, problem_.points.dimensions,
                             problem_.kept};
    const auto [bytes, queries_each] = Kernels<Device, Scalar>::spill_need(worker);
    const int64_t groups = divide_up(queries, queries_each);
    job_.spill.workers = spill_workers(device_.traits(), groups * job_.slices, bytes);
    job_.spill.memory = carver.take<std::byte>(job_.spill.workers * static_cast<int64_t>(bytes));
  }

  const Device& device_;
  Audit<Device>& audit_;
  const Searched<Scalar>& searched_;
  const StoredPoints<Scalar>* index_;
  const Problem& problem_;
  bool may_wait_;
  Choice choice_;

  Input<Scalar> points_;
  Input<Scalar> queries_;
  Tree<Scalar> query_order_;
  SortBuffers<Scalar> sort_buffers_;
  HeadScanCounts* head_counts_ = nullptr;
  bool* finished_ = nullptr;
  Job<Scalar> job_;
};

}  // namespace plesio::detail
