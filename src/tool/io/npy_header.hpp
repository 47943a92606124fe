#pragma once

#include <bit>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tool/io/binary.hpp"

namespace plesio::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  NumberType type;
  std::endian order = std::endian::native;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t data_offset = 0;
};

/// Reads format versions 1 to 3. Throws `FormatError` unless the elements are integers or reals.
NpyHeader parse_npy_header(std::string_view bytes);

/// What precedes a row-major matrix in this machine's byte order.
std::string format_npy_header(NumberType type, std::size_t rows, std::size_t columns);

}  // namespace plesio::io
