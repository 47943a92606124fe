// Defines `search_wide_tree`. A file that compiles it also includes its back end's lanes.
#pragma once

#include "tree/simd/entries.hpp"
#include "tree/single/schedule.hpp"

namespace plesio::detail {

// See packets/launch.hpp.
template <int K, class Device, class Scalar>
void search_under_other_norm(const Device& device, const KernelArguments<Scalar>& arguments);
template <int K, class Device, class Scalar>
void search_wide_in_registers(const Device& device, const KernelArguments<Scalar>& arguments);

template <class Device, class Scalar>
void search_wide_tree(const Device& device, const KernelArguments<Scalar>& arguments) {
  constexpr const char* label = "plesio::search_wide_tree";
  if constexpr (LeadsToSimd<Device>) {
    device.on_simd(label, search_wide_tree_by_simd, &arguments);
  } else if (arguments.launch == Launch::warp_per_query) {
    search_one_by_one<WideLeavesOfOne>(device, label, arguments);
  } else if (const PointMetric<Scalar>& metric = arguments.search.metric;
             fits_3d_packets(metric.dimensions, metric.wraps, arguments.search.kept)) {
    search_under_other_norm<most_kept_in_norm_packets>(device, arguments);
  } else {
    const int32_t kept = arguments.search.kept;
    (kept <= 8    ? search_wide_in_registers<8, Device, Scalar>
     : kept <= 16 ? search_wide_in_registers<16, Device, Scalar>
     : kept <= 32
         ? search_wide_in_registers<32, Device, Scalar>
         : search_wide_in_registers<most_kept_in_registers, Device, Scalar>)(device, arguments);
  }
}

}  // namespace plesio::detail
