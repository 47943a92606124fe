// Chooses how a point search runs.
#pragma once

#include "api/points/checks.hpp"

namespace plesio::detail {

/// The method that takes over where a tree prunes little.
struct Fallback {
  int32_t patience = 0;  // See Patience. Zero if there is no such method.
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
};

struct Choice {
  Plan plan;
  bool sorts_queries = false;
  bool scans_prefixes = false;  // See prefix_scan.hpp.
  int32_t slices = 1;
  int32_t packet_budget = 0;  // See Stragglers.
  float guess = 0;            // See KernelArguments.
  Fallback fallback;
};

struct Abilities {
  bool may_wait;
  bool has_serial_lanes;
};

/// Throws Error if the caller forced something that is unavailable.
Choice choose(const DeviceTraits& device, const CheckedRequest& checked,
              const Abilities& abilities);

}  // namespace plesio::detail
