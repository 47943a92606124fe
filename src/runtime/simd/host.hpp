// How a host device reaches the kernels that are compiled for each instruction set.
#pragma once

#include <type_traits>
#include <variant>

#include <plesio/detail/lanes/array.hpp>
#include "runtime/device.hpp"
#include "runtime/host_atomics.hpp"
#include "runtime/threads.hpp"

namespace plesio::detail {

/// All that such a kernel needs of its device.
struct SimdHost {
  const DeviceTraits& traits;
  HostLoop loop;
};

/// A device that passes its kernels on, through `on_simd(label, entry, arguments...)`.
template <class Device>
concept LeadsToSimd = std::is_same_v<typename Device::Lanes, ArrayLanes>;

/// Highway dispatches no templates.
template <template <class> class Arguments>
using InEitherPrecision = std::variant<const Arguments<float>*, const Arguments<double>*>;

}  // namespace plesio::detail
