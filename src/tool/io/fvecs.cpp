#include "tool/io/fvecs.hpp"

#include <bit>
#include <cstdint>
#include <utility>

#include "tool/io/binary.hpp"
#include "tool/io/error.hpp"

namespace plesio::io {
namespace {

constexpr std::size_t word = 4;

template <class T>
T load(std::string_view bytes, std::size_t at) {
  return std::bit_cast<T>(
      static_cast<std::uint32_t>(load_bits(bytes.substr(at, word), std::endian::little)));
}

}  // namespace

PointTable parse_fvecs(std::string_view bytes) {
  if (bytes.size() < word) fail_at_byte(bytes.size(), "the file ends within its first dimension");
  const auto dimension = load<std::int32_t>(bytes, 0);
  if (dimension < 1) fail_at_byte(0, "the dimension is ", dimension, "; it must be positive");

  PointTable table;
  table.columns = dimension;
  const std::size_t record = word * (table.columns + 1);
  std::vector<float> values;
  values.reserve(bytes.size() / record * table.columns);
  for (std::size_t at = 0; at < bytes.size(); at += record, ++table.rows) {
    if (bytes.size() - at >= word && load<std::int32_t>(bytes, at) != dimension) {
      fail_at_byte(at, "vector ", table.rows, " has dimension ", load<std::int32_t>(bytes, at),
                   " but the first has ", dimension);
    }
    if (bytes.size() - at < record) {
      fail_at_byte(bytes.size(), "the file ends within vector ", table.rows, ", of dimension ",
                   dimension);
    }
    for (std::size_t c = 1; c <= table.columns; ++c)
      values.push_back(load<float>(bytes, at + word * c));
  }
  table.values = std::move(values);
  return table;
}

}  // namespace plesio::io
