// Chooses how a point search runs.
#pragma once

#include "api/points/checks.hpp"

namespace plesio::detail {

struct Choice {
  Plan plan;
  bool sorts_queries = false;
  bool scans_prefixes = false;  // See prefix_scan.hpp.
  int32_t slices = 1;
  int32_t packet_budget = 0;  // See Stragglers.
  float guess = 0;            // See KernelArguments.
};

/// Throws Error if the caller forced something that is unavailable.
Choice choose(const DeviceTraits& device, const CheckedRequest& checked);

}  // namespace plesio::detail
