// Defines `search_tree` and `scan_points`: which source, collector and schedule serve a search. A
// file that compiles them also includes its back end's lanes.
#pragma once

#include "tree/packets/eager.hpp"
#include "tree/packets/tiles.hpp"
#include "tree/simd/entries.hpp"
#include "tree/single/schedule.hpp"

namespace plesio::detail {

/// See packets/launch.hpp.
template <int K, class Device, class Scalar>
void search_in_registers(const Device& device, const KernelArguments<Scalar>& arguments);

// The native path's own brute force: a warp per query, and packets under a norm other than L2.
template <class Device, class Scalar>
void scan_by_blocks(const Device& device, const KernelArguments<Scalar>& arguments,
                    const Workers& workers);
template <class Device, class Scalar>
void scan_under_other_norm(const Device& device, const KernelArguments<Scalar>& arguments);

template <class Device, class Scalar>
class Launcher {
  using Lanes = typename Device::Lanes;

 public:
  Launcher(const Device& device, const KernelArguments<Scalar>& arguments, const char* label)
      : device_(device), arguments_(arguments), search_(arguments.search), label_(label) {}

  void walk() const {
    if (arguments_.launch == Launch::warp_per_query)
      return search_one_by_one<LeavesOfOne>(device_, label_, arguments_);
    in_registers();  // Each pass fits. A CPU's packets are in simd/.
  }

  void scan() const {
    if constexpr (Lanes::is_native) {
      if (arguments_.launch != Launch::thread_per_query) {
        scan_by_blocks(device_, arguments_, single_workers());
      } else if (!in_registers()) {
        scan_under_other_norm(device_, arguments_);
      }
    } else if (!scans_packets(arguments_.launch, search_.queries.rows)) {
      with_norm(search_.metric.norm,
                [&]<class N>(N) { search_one_by_one<RowsOfOne<N>>(device_, label_, arguments_); });
    } else if (!in_registers()) {
      search_.points.dimensions > 3 ? scan_in_memory<WideTiles>() : scan_in_memory<CloudTiles>();
    }
    if (arguments_.partials == nullptr) return;
    Workers workers = single_workers();
    workers.count = smaller<int64_t>(workers.count, search_.queries.rows);
    launch_lanes(device_, "plesio::merge_slices", MergeSlices<Lanes, Scalar>{arguments_}, workers);
  }

 private:
  /// Returns false if the search does not fit.
  bool in_registers() const {
    if constexpr (!Lanes::is_serial) {
      const int32_t kept = search_.kept;
      if (kept > most_kept_in_registers || search_.takes_all || search_.metric.is_wide() ||
          arguments_.partials != nullptr) {
        return false;
      }
      (kept <= 1    ? search_in_registers<1, Device, Scalar>
       : kept <= 8  ? search_in_registers<8, Device, Scalar>
       : kept <= 16 ? search_in_registers<16, Device, Scalar>
       : kept <= 32 ? search_in_registers<32, Device, Scalar>
       : kept <= 48
           ? search_in_registers<48, Device, Scalar>
           : search_in_registers<most_kept_in_registers, Device, Scalar>)(device_, arguments_);
    }
    return !Lanes::is_serial;
  }

  template <template <class, class, class> class Tiles>
  void scan_in_memory() const {
    with_norm(search_.metric.norm, [&]<class N>(N) {
      search_.takes_all ? in_memory<Tiles<Lanes, Scalar, N>, MatchesOfEach>()
                        : in_memory<Tiles<Lanes, Scalar, N>, BestOfEach>();
    });
  }

  template <class Source, template <class, class> class Rows>
  void in_memory() const {
    if constexpr (!Lanes::is_native) {
      const PacketLayout layout(arguments_.shape());
      launch_lanes(
          device_, label_,
          SearchPackets<Device, Scalar, Source, Eager<Lanes, Scalar, Rows>>{arguments_, layout},
          layout.need(arguments_.shape()).workers(device_.traits(), arguments_.spill));
    }
  }

  Workers single_workers() const {
    return single_query_need(device_.traits(), arguments_.shape(), sizeof(Candidate<Scalar>),
                             Lanes::is_serial)
        .workers(device_.traits(), arguments_.spill);
  }

  const Device& device_;
  const KernelArguments<Scalar>& arguments_;
  const SearchParameters<Scalar>& search_;
  const char* label_;
};

template <class Device, class Scalar>
void search_tree(const Device& device, const KernelArguments<Scalar>& arguments) {
  constexpr const char* label = "plesio::search_tree";
  if constexpr (LeadsToSimd<Device>) {
    device.on_simd(label, search_tree_by_simd, &arguments);
  } else {
    Launcher(device, arguments, label).walk();
  }
}

template <class Device, class Scalar>
void scan_points(const Device& device, const KernelArguments<Scalar>& arguments) {
  Launcher(device, arguments, "plesio::scan_points").scan();
}

}  // namespace plesio::detail
