#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "tool/io/earlier_result.hpp"

namespace plesio::io {

/// A row-major table, and the .npy or .csv file that it goes to.
struct TableFile {
  std::filesystem::path path;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>, std::span<const float>,
               std::span<const double>>
      values;
};

/// The paths that are present.
std::vector<std::filesystem::path> given(
    std::initializer_list<std::optional<std::filesystem::path>> paths);

/// Throws `FileError` unless `output` can be written and is none of the inputs.
void check_writable(const std::filesystem::path& output,
                    const std::vector<std::filesystem::path>& inputs);

/// Throws `FileError` for an output that has an unknown extension, cannot be written, is the same
/// file as an input or another output, or would replace what is no such result. Leaves nothing
/// behind; call it before long work.
void check_outputs(const std::vector<Output>& outputs,
                   const std::vector<std::filesystem::path>& inputs);

/// Writes values so that they read back to the same bits. No file is replaced until all have been
/// written in full. Throws `FileError`.
void write_tables(const std::vector<TableFile>& tables);

}  // namespace plesio::io
