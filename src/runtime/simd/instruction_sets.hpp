// Which vector instructions host kernels use. Highway picks the widest that the processor has.
#pragma once

#include <string>
#include <vector>

namespace plesio::detail {

/// "AVX-512", "AVX2", "SSE4", "NEON" or "baseline".
const char* instruction_set();

/// Also true under AVX-512.
bool uses_avx2();

/// Those that this build has for this processor, the widest first.
std::vector<std::string> instruction_sets();

/// For tests and benchmarks, while no call runs. Returns false if it is not among those.
bool use_instruction_set(const std::string& name);

}  // namespace plesio::detail
