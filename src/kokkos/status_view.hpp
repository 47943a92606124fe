#pragma once

#include "runtime/device.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail {

/// Gives results a cleared status word, unless they have one: it may hold an earlier call's fault.
template <class ExecutionSpace, class View>
void provide_status(const ExecutionSpace& exec, const Device& device, View& status) {
  if (status.data() != nullptr) return;
  status = allocate_view<View>(exec, device.traits().call, "plesio::status");
  device.clear(status.data(), sizeof(int32_t));
}

}  // namespace plesio::detail
