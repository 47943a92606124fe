#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "tool/io/earlier_result.hpp"

namespace plesio::io {

using Color = std::array<std::uint8_t, 3>;

/// Points with a color each, and the value that it stands for.
template <class Scalar, class Value = Scalar>
struct ColoredPoints {
  std::span<const Scalar> coordinates;
  std::size_t dimensions;
  std::span<const Color> colors;
  std::string_view value_name;
  std::span<const Value> values;
};

bool names_ply(const std::filesystem::path& path);

/// As `check_outputs`, but the output may also be a PLY file. That may replace only one that
/// `write_colored_ply` wrote.
void check_table_or_ply(const Output& output, const std::vector<std::filesystem::path>& inputs);

/// Binary PLY. Throws `FileError`.
template <class Scalar, class Value>
void write_colored_ply(const std::filesystem::path& path,
                       const ColoredPoints<Scalar, Value>& points);

}  // namespace plesio::io
