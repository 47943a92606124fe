#pragma once

#include <optional>

#include "api/points/audit.hpp"
#include "api/shapes/api.hpp"
#include "api/shapes/input.hpp"
#include "api/shapes/stored.hpp"

namespace plesio::detail::shapes {

/// What all searches of shapes share: their queries, checked, read and sorted, and their schedules.
template <class Device, class Scalar>
class SearchRun {
 public:
  SearchRun(const ShapeApi<Device, Scalar>& api, const StoredShapes<Scalar>* index,
            const ShapeSet& queries, const char* name, bool may_sort = true)
      : device_(api.device),
        stored_(require_built(call(), index)),
        scratch_(device_, api.workspace),
        search_{.tree = stored_.tree, .cell = stored_.cell, .form = queries.form} {
    const ShapeTree<Scalar>& tree = search_.tree;
    if (is_periodic()) {
      audit_.emplace(device_, scratch_, api.reporting, nullptr);
      search_.is_refused = scratch_.carve([](Carver& carver) { return carver.take<int32_t>(1); });
      device_.clear(search_.is_refused, sizeof(int32_t));
    }
    if (queries.form == QueryForm::self) {
      search_.queries.kind = tree.kind;
      search_.queries.count = tree.size;
      return;
    }
    const CheckedSet checked = check_queries(device_.traits(), queries, tree.dimensions, name);
    if (is_periodic() && corners_of(queries.kind) != 0)
      fail(call(), "in a periodic cell, queries must be points, boxes or spheres");
    search_.queries = read_set<Scalar>(device_, scratch_, checked);

    constexpr int32_t fewest_sorted = Device::is_host ? 256 : 4096;
    if (!may_sort || checked.count < fewest_sorted || tree.size <= fanout) return;
    const auto order = scratch_.carve([&](Carver& carver) {
      return CenterOrder<Scalar>(carver, device_, checked.count, tree.dimensions,
                                 queries.form == QueryForm::points);
    });
    search_.sorted = order.sort(device_, search_.queries, ShapeCell<Scalar>{}, nullptr);
  }

  const char* call() const { return device_.traits().call; }
  const StoredShapes<Scalar>& stored() const { return stored_; }
  const ShapeSearch<Scalar>& search() const { return search_; }
  Scratch& scratch() { return scratch_; }
  int32_t count() const { return search_.queries.count; }
  bool is_periodic() const { return !search_.cell.is_open(); }

  RowCounts rows(int64_t entries) const {
    return {count(), entries, search_.tree.dimensions, corners_of(search_.tree.kind),
            is_periodic()};
  }

  void require_open_space() const {
    if (is_periodic()) fail(call(), "this needs open space, but the index is in a periodic cell");
  }

  void require_squares_to_fit() const {
    if (stored_.longest_side == 0 || stored_.longest_side > 64 * shortest<Scalar>) return;
    fail(call(), "the shapes span only ", stored_.longest_side,
         ", a scale at which squared distances underflow; scale the coordinates nearer to 1");
  }

  /// Batches share their overhead, but a GPU needs many more of them than it runs at once.
  template <class Task>
  void one_by_one(const char* label, const Task& task) {
    search_.batch = batch_of(Device::is_host ? count() / 64 : count() / 1024);
    run<Scalar>(device_, label, OneByOne<Scalar, Task>{search_, task});
  }

  /// Queries gain from a shared walk only if they are near enough to share leaves.
  const ShapeSearch<Scalar>& packets() {
    const bool are_near = search_.sorted != nullptr || search_.form == QueryForm::self;
    const int64_t by_density =
        are_near ? int64_t{count()} * 4 * fanout / larger(search_.tree.size, 1) : 1;
    const int wanted = search_.tree.size <= fanout
                           ? lane_count
                           : static_cast<int>(clamp<int64_t>(by_density, 1, lane_count));
    search_.batch = smaller(wanted, batch_of(count() / 8));
    return search_;
  }

  template <class Visitor>
  void in_packets(const char* label, const Visitor& visitor) {
    if (!is_periodic())
      return run<Scalar>(device_, label, VisitPackets<Scalar, Visitor, false>{packets(), visitor});
    run<Scalar>(device_, label, VisitPackets<Scalar, Visitor, true>{packets(), visitor});
  }

  void take_overlaps(const char* label, Pairing pairing, const TakeOverlaps<Scalar>& taker) {
    find_overlaps(packets(), pairing, taker,
                  [&](const auto& kernel) { run<Scalar>(device_, label, kernel); });
  }

  /// Room for a count of each query's entries, and for summing those.
  struct Counts {
    int64_t* values;
    void* spare;
  };

  Counts carve_counts() {
    return scratch_.carve([&](Carver& carver) {
      return Counts{carver.take<int64_t>(offsets()),
                    carver.take<std::byte>(device_.spare_bytes(offsets()))};
    });
  }

  /// Turns counts into offsets, and waits for their total.
  int64_t sum(const Counts& counts) const {
    device_.clear(counts.values + count(), sizeof(int64_t));
    device_.scan(counts.values, offsets(), counts.spare);
    return device_.read(counts.values + count());
  }

  void copy_offsets(int64_t* to, const Counts& counts) const {
    device_.copy(to, counts.values, offsets() * sizeof(int64_t));
  }

  /// Tells the caller of queries with too many images.
  void report(bool waits = false) {
    if (!is_periodic()) return;
    if (!waits && !audit_->waits()) {
      device_.for_each("plesio::report_images", 1,
                       ReportImages{search_.is_refused, audit_->reporter()});
    } else if (device_.read(search_.is_refused) != 0) {
      fail(call(), cause_of(too_many_images));
    }
  }

  struct ReportImages {
    PLESIO_INLINE void operator()(int64_t /*item*/) const {
      if (*is_refused != 0) reporter(too_many_images);
    }

    const int32_t* is_refused;
    Reporter<typename Device::Atomics> reporter;
  };

 private:
  int64_t offsets() const { return int64_t{count()} + 1; }
  int batch_of(int32_t queries) const {
    return clamp(queries / device_.traits().processors, 1, lane_count);
  }

  const Device& device_;
  const StoredShapes<Scalar>& stored_;
  Scratch scratch_;
  std::optional<Audit<Device>> audit_;
  ShapeSearch<Scalar> search_;
};

inline ShapeSet as_set(const PointSet& points) {
  return {.form = QueryForm::points, .first = points};
}

}  // namespace plesio::detail::shapes
