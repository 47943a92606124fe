// The instruction sets that a file in a simd/ folder is compiled for. Include it before Highway.
//
// Such a file includes itself once for each set, through <hwy/foreach_target.h>, as it does the
// headers named *-inl.hpp. Each further set costs as much time to compile as the first.
#pragma once

#if !defined(PLESIO_FURTHER_TARGETS)
#define PLESIO_FURTHER_TARGETS 0
#endif

#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR | PLESIO_FURTHER_TARGETS))
