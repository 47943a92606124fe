#include "tool/io/npy.hpp"

#include "tool/io/error.hpp"
#include "tool/io/npy_header.hpp"

namespace plesio::io {
namespace {

void check_size(const NpyHeader& header, const PointTable& table, std::size_t file_size) {
  const std::size_t held = file_size - header.data_offset;
  const std::string shape = concat(table.rows, " x ", table.columns, " values");
  // Divides, since the product of the extents may overflow.
  if (table.rows > held / header.type.size / table.columns) {
    fail_at_byte(file_size, "the file ends after ", held / header.type.size, " of its ", shape);
  }
  const std::size_t used = table.rows * table.columns * header.type.size;
  if (used < held) {
    fail_at_byte(header.data_offset + used, "the file goes on for ", counted(held - used, "byte"),
                 " after its ", shape);
  }
}

template <class Scalar>
std::vector<Scalar> load_values(const NpyHeader& header, const PointTable& table,
                                std::string_view data) {
  const std::size_t row_stride = header.fortran_order ? 1 : table.columns;
  const std::size_t column_stride = header.fortran_order ? table.rows : 1;

  std::vector<Scalar> values;
  values.reserve(table.rows * table.columns);
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t column = 0; column < table.columns; ++column) {
      const std::size_t at = (row * row_stride + column * column_stride) * header.type.size;
      values.push_back(
          static_cast<Scalar>(load_coordinate(data.substr(at), header.type, header.order)));
    }
  }
  return values;
}

}  // namespace

bool is_npy(std::string_view bytes) {
  return bytes.starts_with(npy_magic);
}

PointTable parse_npy(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes);
  if (header.shape.empty() || header.shape.size() > 2) {
    throw FormatError(concat("header: the array has ", header.shape.size(),
                             " axes; reshape it to (points, coordinates)"));
  }

  PointTable table;
  table.rows = header.shape.front();
  table.columns = header.shape.size() == 2 ? header.shape.back() : 1;
  if (table.columns == 0) throw FormatError("header: the points have 0 coordinates");
  check_size(header, table, bytes.size());

  const std::string_view data = bytes.substr(header.data_offset);
  if (header.type.reads_as_float()) {
    table.values = load_values<float>(header, table, data);
  } else {
    table.values = load_values<double>(header, table, data);
  }
  return table;
}

}  // namespace plesio::io
