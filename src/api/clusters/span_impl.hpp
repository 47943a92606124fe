// Defines ClusterApi::span.
#pragma once

#include "api/clusters/api.hpp"
#include "api/clusters/core_distances.hpp"
#include "api/clusters/near_search.hpp"
#include "clusters/boruvka.hpp"

namespace plesio::detail {
namespace clusters {

/// The steps of a spanning tree. Constructing it takes all of its memory.
template <class Device, class Scalar>
class Spanning {
  using Atomics = typename Device::Atomics;

 public:
  Spanning() = default;

  Spanning(Carver& carver, Run<Device, Scalar>& run, int32_t min_points) : run_(&run) {
    const SortedPoints<Scalar>& points = run.points();
    if (points.present < 2 || (min_points > points.present && !run.space().tiling.repeats)) return;
    const int64_t positions = run.positions();
    FindStrangers<Scalar>& search = all_.search;
    all_.points = points;
    all_.pairs = carver.take<uint64_t>(positions);
    search.bounds = carver.take<Bits<Scalar>>(positions);
    search.cores = cores_ = carver.take<Scalar>(min_points > 1 ? positions : 0);
    search.limit = largest<Scalar>;
    count_ = carver.take<int32_t>(1);
    spare_ = carver.take<std::byte>(run.device.spare_bytes(positions));
    const bool has_lists = min_points == 1 && NearSearch<Device, Scalar>::serves(run);
    if (has_lists) {
      near_ = {carver.take<typename NearLists<Scalar>::List>(run.rows()),
               carver.take<bool>(run.rows())};
    }
    carver.overlay(
        [&] {
          if (min_points > 1) core_distances_ = {carver, run, min_points};
          if (has_lists) near_search_ = {carver, run};
        },
        [&] {
          search.labels = all_.labels = carver.take<int32_t>(positions);
          search.node_labels = node_labels_ = carver.take<int32_t>(points.node_slots());
          search.nearest = carver.take<int32_t>(positions);
          search.keys = carver.take<Scalar>(positions);
          all_.joined = carver.take<int32_t>(positions);
        },
        [&] {
          words_ = carver.take<uint64_t>(positions);
          other_words_ = carver.take<uint64_t>(positions);
        });
  }

  /// Returns the number of edges.
  int32_t find() {
    if (all_.points.present == 0) return 0;
    if (cores_ != nullptr) core_distances_.find(*run_, cores_);
    if (near_.lists != nullptr) near_search_.fill(*run_, near_);
    join_components();
    sort_edges();
    return edges_;
  }

  void write(const EdgeArrays<Scalar>& arrays) const {
    run_->device.for_each("plesio::write_edges", edges_, WriteEdges<Scalar>{all_, words_, arrays});
  }

 private:
  template <class Step>
  int32_t total_of(const char* label, int64_t count, const Step& step) const {
    run_->device.reduce(label, count, step, count_, spare_);
    return run_->device.read(count_);
  }

  /// Distances that overflow can leave several components, so a round may find nothing.
  void join_components() {
    const Device& device = run_->device;
    const int32_t present = all_.points.present;
    const int32_t members =
        total_of("plesio::start_components", int64_t{all_.points.leaves()} * fanout,
                 StartComponents<Scalar>{{}, all_});
    const int32_t most_edges = larger(members - 1, 0);
    for (int32_t found = 1; found != 0 && edges_ < most_edges; edges_ += found) {
      label_nodes(device, all_.points, node_labels_, all_.labels);
      device.for_each("plesio::bound_components", present,
                      BoundComponents<Scalar, Atomics>{run_->space(), all_.search, near_});
      run_->walk_in_slices("plesio::find_strangers", all_.search,
                           [&](int64_t /*done*/) { run_->report("edges", edges_, most_edges); });
      run_->require_no_refusal();
      device.for_each("plesio::choose_edges", present, ChooseEdges<Scalar, Atomics>{all_});
      found = total_of("plesio::join_components", present, JoinComponents<Scalar>{{}, all_});
      for_each_spread(device, "plesio::relabel_points", present,
                      RelabelPoints<Scalar, Atomics>{all_});
    }
    run_->report("edges", most_edges, most_edges);
  }

  void sort_edges() {
    using Step = SortEdgesBy<Scalar>;
    const Device& device = run_->device;
    const int32_t count = all_.points.present;
    const auto sort_by = [&](typename Step::Field field, bool is_first) {
      device.for_each("plesio::sort_edges_by", count, Step{all_, field, is_first, words_});
      const int bits = field < Step::low_bits ? bit_width(run_->rows()) : 32;
      if (device.sort(words_, other_words_, count, 32, 32 + bits, spare_) != words_)
        std::swap(words_, other_words_);
    };
    sort_by(Step::high_bits, true);
    const RankTiedEdges<Scalar> rank{{}, all_, edges_, words_, other_words_};
    if (total_of("plesio::rank_tied_edges", edges_, rank) == 0)
      return std::swap(words_, other_words_);

    sort_by(Step::greater, true);
    sort_by(Step::lesser, false);
    if (sizeof(Scalar) > sizeof(uint32_t)) sort_by(Step::low_bits, false);
    sort_by(Step::high_bits, false);
  }

  Run<Device, Scalar>* run_ = nullptr;
  CoreDistances<Device, Scalar> core_distances_;
  NearSearch<Device, Scalar> near_search_;
  NearLists<Scalar> near_;
  Components<Scalar> all_ = {};
  Scalar* cores_ = nullptr;
  int32_t* node_labels_ = nullptr;
  uint64_t* words_ = nullptr;
  uint64_t* other_words_ = nullptr;
  int32_t* count_ = nullptr;
  void* spare_ = nullptr;
  int32_t edges_ = 0;
};

}  // namespace clusters

template <class Device, class Scalar>
void ClusterApi<Device, Scalar>::span(
    const Device& device, const PointSet& points, const HierarchyOptions& options,
    const std::function<clusters::EdgeArrays<Scalar>(int32_t)>& provide) {
  const int32_t min_points =
      check_count(device.traits().call, "min_points", options.min_points.value_or(1), 1);
  const ClusterOptions shared = shared_options(options);
  clusters::Run<Device, Scalar> run(device, points, {}, shared);
  auto spanning = run.scratch().carve(
      [&](Carver& carver) { return clusters::Spanning(carver, run, min_points); });
  const int32_t edges = spanning.find();
  spanning.write(provide(edges));
}

}  // namespace plesio::detail
