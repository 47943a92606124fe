#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "tool/io/column_choice.hpp"

namespace plesio::io {

/// The table that points were taken from. PLY and XYZ files have none.
struct SourceTable {
  std::size_t width = 0;
  std::vector<std::string> header;      ///< Empty if there is none.
  std::vector<std::string> names_read;  ///< Those of the coordinates, in order.
};

/// The points of a file, one per row.
struct PointTable {
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// Row-major. Float if the file stores single or half precision, else double.
  std::variant<std::vector<float>, std::vector<double>> values;
  /// What the reader chose or passed over, in words for the user.
  std::vector<std::string> notes;
  SourceTable source;

  bool is_double() const { return std::holds_alternative<std::vector<double>>(values); }

  /// A copy of the values, rounded or widened to `Scalar`.
  template <class Scalar>
  std::vector<Scalar> values_as() const {
    return std::visit([](const auto& all) { return std::vector<Scalar>(all.begin(), all.end()); },
                      values);
  }
};

/// Reads PLY, .npy, XYZ or columns of text, told apart by content, or .fvecs, told by its name.
/// Throws `FileError`, whose one line names the file, the place and the cause.
PointTable read_points(const std::filesystem::path& path, const ColumnChoice& choice = {});

}  // namespace plesio::io
