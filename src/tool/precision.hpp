#pragma once

#include <cstdint>

namespace plesio::tool {

enum class Precision : std::uint8_t { of_files, float32, float64 };

constexpr bool means_double(Precision precision, bool a_file_has_doubles) {
  return precision == Precision::of_files ? a_file_has_doubles : precision == Precision::float64;
}

}  // namespace plesio::tool
