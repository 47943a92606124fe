#pragma once

#include <string>

namespace plesio {

/// The library's version, as "major.minor.patch".
const char* version();

/// What this build of Plesio can use on one execution space instance.
struct Capabilities {
  /// Whether Backend::native is available.
  bool native = false;
  /// The GPU's name and compute capability; for other spaces, the execution space's name.
  std::string device;
  /// The vector instructions that host kernels use on this processor: "AVX-512", "AVX2",
  /// "SSE4", "NEON" or "baseline".
  std::string vector_instructions;
};

template <class ExecutionSpace>
Capabilities capabilities(const ExecutionSpace& exec);

}  // namespace plesio
