#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace plesio::io {

using Color = std::array<std::uint8_t, 3>;

/// Points with a color each, and the value that it stands for.
template <class Scalar>
struct ColoredPoints {
  std::span<const Scalar> coordinates;
  std::size_t dimensions;
  std::span<const Color> colors;
  std::string_view value_name;
  std::span<const Scalar> values;
};

/// Throws `FileError` unless `output` can be written, is no input, and would replace at most a file
/// that `write_colored_ply` wrote.
void check_colored_ply(const std::filesystem::path& output,
                       const std::vector<std::filesystem::path>& inputs);

/// Binary PLY. Throws `FileError`.
template <class Scalar>
void write_colored_ply(const std::filesystem::path& path, const ColoredPoints<Scalar>& points);

}  // namespace plesio::io
