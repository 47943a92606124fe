#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <variant>
#include <vector>

namespace plesio::io {

/// A row-major table, and the .npy or .csv file that it goes to.
struct TableFile {
  std::filesystem::path path;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::variant<std::span<const std::int32_t>, std::span<const float>, std::span<const double>>
      values;
};

/// Throws `FileError` for an output that has an unknown extension, cannot be written, or is the
/// same file as an input or another output. Leaves nothing behind; call it before long work.
void check_outputs(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::filesystem::path>& inputs);

/// Writes values so that they read back to the same bits. No file is replaced until all have been
/// written in full. Throws `FileError`.
void write_tables(const std::vector<TableFile>& tables);

}  // namespace plesio::io
