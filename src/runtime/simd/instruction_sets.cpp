#include "runtime/simd/instruction_sets.hpp"

#define PLESIO_FURTHER_TARGETS HWY_SSE4
#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/simd/instruction_sets.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace plesio::detail::HWY_NAMESPACE {

int64_t target() {
  return HWY_TARGET;
}

}  // namespace plesio::detail::HWY_NAMESPACE

#if HWY_ONCE
namespace plesio::detail {
namespace {

HWY_EXPORT(target);

const char* name_of(int64_t set) {
  switch (set) {
    case HWY_AVX3: return "AVX-512";
    case HWY_AVX2: return "AVX2";
    case HWY_SSE4: return "SSE4";
    case HWY_NEON: return "NEON";
    default: return "baseline";
  }
}

const std::vector<int64_t>& usable_targets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

const char* instruction_set() {
  return name_of(HWY_DYNAMIC_DISPATCH(target)());
}

bool uses_avx2() {
  return (HWY_DYNAMIC_DISPATCH(target)() & (HWY_AVX3 | HWY_AVX2)) != 0;
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const int64_t set : usable_targets()) names.emplace_back(name_of(set));
  return names;
}

bool use_instruction_set(const std::string& name) {
  for (const int64_t set : usable_targets()) {
    if (name != name_of(set)) continue;
    hwy::DisableTargets(set - 1);  // Wider sets have lower bits.
    return true;
  }
  return false;
}

}  // namespace plesio::detail
#endif
