#include "tool/io/table_file.hpp"

#include <array>
#include <charconv>
#include <deque>
#include <string>
#include <type_traits>

#include "tool/io/error.hpp"
#include "tool/io/file.hpp"
#include "tool/io/npy_header.hpp"

namespace plesio::io {
namespace {

enum class TableFormat : std::uint8_t { npy, csv };

TableFormat format_of(const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".npy") return TableFormat::npy;
  if (extension == ".csv") return TableFormat::csv;
  throw FileError(path, "the name of an output must end in .npy or .csv");
}

template <class Number>
void write_npy(StagedFile& file, const TableFile& table, std::span<const Number> values) {
  constexpr auto kind =
      std::is_integral_v<Number> ? NumberType::Kind::signed_integer : NumberType::Kind::real;
  file.write(format_npy_header({kind, sizeof(Number)}, table.rows, table.columns));
  file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

template <class Number>
void write_csv(StagedFile& file, const TableFile& table, std::span<const Number> values) {
  std::array<char, 32> digits{};  // The longest double takes 24.
  std::string line;
  for (std::size_t row = 0; row < table.rows; ++row) {
    line.clear();
    for (const Number value : values.subspan(row * table.columns, table.columns)) {
      if (!line.empty()) line += ',';
      char* const first = digits.data();
      line.append(first, std::to_chars(first, first + digits.size(), value).ptr);
    }
    line += '\n';
    file.write(line);
  }
}

}  // namespace

std::vector<std::filesystem::path> given(
    std::initializer_list<std::optional<std::filesystem::path>> paths) {
  std::vector<std::filesystem::path> present;
  for (const auto& path : paths) {
    if (path) present.push_back(*path);
  }
  return present;
}

void check_writable(const std::filesystem::path& output,
                    const std::vector<std::filesystem::path>& inputs) {
  for (const auto& input : inputs) {
    if (same_file(output, input)) throw FileError(output, "this output is also an input");
  }
  const StagedFile trial(output);
}

void check_outputs(const std::vector<Output>& outputs,
                   const std::vector<std::filesystem::path>& inputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto& output = outputs[i].path;
    format_of(output);
    check_writable(output, inputs);
    for (const auto& earlier : std::span(outputs).first(i)) {
      if (same_file(output, earlier.path)) throw FileError(output, "two outputs name this file");
    }
    if (exists(output) && !holds_earlier_result(outputs[i])) {
      throw FileError(output,
                      "this output would replace a file that is no earlier result of its kind "
                      "and width; name another file, or remove this one first");
    }
  }
}

void write_tables(const std::vector<TableFile>& tables) {
  std::deque<StagedFile> files;
  for (const TableFile& table : tables) {
    const TableFormat format = format_of(table.path);
    StagedFile& file = files.emplace_back(table.path);
    std::visit(
        [&](auto values) {
          format == TableFormat::npy ? write_npy(file, table, values)
                                     : write_csv(file, table, values);
        },
        table.values);
    file.finish();
  }
  for (StagedFile& file : files) file.commit();
}

}  // namespace plesio::io
