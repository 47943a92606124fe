#include "tool/io/npy_header.hpp"

#include <algorithm>
#include <optional>

#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"

namespace plesio::io {
namespace {

constexpr std::size_t version_offset = npy_magic.size();
constexpr std::size_t length_offset = version_offset + 2;
constexpr std::string_view kind_letters = "iuf";  // In the order of NumberType::Kind.

// Reads the few Python literals that a header is made of. `text` runs from the start of the file,
// so that positions are file offsets.
class LiteralReader {
 public:
  LiteralReader(std::string_view text, std::size_t position) : text_(text), position_(position) {}

  bool accept(std::string_view token) {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    if (!text_.substr(position_).starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(concat("expected ", quote(token), " in the header"));
  }

  /// Reads comma-separated items up to `close`. A trailing comma is allowed.
  template <class ReadItem>
  void sequence(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(open);
    while (!accept(close)) {
      read_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    if (!accept("'") && !accept("\"")) fail("expected a string in the header");
    const std::size_t begin = position_;
    const std::size_t end = text_.find(text_[begin - 1], begin);
    if (end == std::string_view::npos) fail("a string in the header is not closed");
    position_ = end + 1;
    return text_.substr(begin, end - begin);
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  std::size_t extent() {
    const std::size_t end = text_.find_first_not_of("0123456789", position_);
    const std::string_view digits = text_.substr(position_, end - position_);
    const auto value = parse_count(digits);
    if (!value) fail("the shape has an impossible extent");
    position_ += digits.size();
    accept("L");  // Python 2 marked long integers.
    return *value;
  }

  [[noreturn]] void fail(std::string_view cause) const { fail_at_byte(position_, cause); }

 private:
  std::string_view text_;
  std::size_t position_;
};

// From a type code without its byte order, such as "f4".
std::optional<NumberType> number_type(std::string_view code) {
  if (code.size() != 2 || code == "f1") return std::nullopt;
  const std::size_t kind = kind_letters.find(code.front());
  const std::size_t size = parse_count(code.substr(1)).value_or(0);
  if (kind == std::string_view::npos || !std::has_single_bit(size)) return std::nullopt;
  return NumberType{static_cast<NumberType::Kind>(kind), size};
}

void read_descr(LiteralReader& reader, NpyHeader& header) {
  if (reader.accept("[")) reader.fail("the array has named fields; save a plain array of numbers");
  const std::string_view descr = reader.string();
  const bool has_order = descr.find_first_of("<>|=") == 0;
  const auto type = number_type(descr.substr(has_order ? 1 : 0));
  if (!type) {
    reader.fail(concat("dtype ", quote(descr), " is not an integer, float16, float32 or float64"));
  }
  header.type = *type;
  if (descr.starts_with('<')) header.order = std::endian::little;
  if (descr.starts_with('>')) header.order = std::endian::big;
}

void read_dictionary(LiteralReader reader, NpyHeader& header) {
  std::vector<std::string_view> missing = {"descr", "fortran_order", "shape"};
  reader.sequence("{", "}", [&] {
    const std::string_view key = reader.string();
    if (std::erase(missing, key) == 0) reader.fail(concat("unexpected header key ", quote(key)));
    reader.expect(":");
    if (key == "descr") {
      read_descr(reader, header);
    } else if (key == "fortran_order") {
      header.fortran_order = reader.boolean();
    } else {
      reader.sequence("(", ")", [&] { header.shape.push_back(reader.extent()); });
    }
  });
  if (!missing.empty()) reader.fail(concat("the header lacks ", quote(missing.front())));
}

}  // namespace

NpyHeader parse_npy_header(std::string_view bytes) {
  const auto require = [&](std::size_t size) {
    if (bytes.size() < size) fail_at_byte(bytes.size(), "the file ends inside the header");
  };

  require(length_offset);
  const int major = static_cast<unsigned char>(bytes[version_offset]);
  const int minor = static_cast<unsigned char>(bytes[version_offset + 1]);
  if (major < 1 || major > 3 || minor != 0) {
    fail_at_byte(version_offset, "format version ", major, '.', minor, " is not 1.0, 2.0 or 3.0");
  }

  const std::size_t length_size = major == 1 ? 2 : 4;
  const std::size_t dictionary_offset = length_offset + length_size;
  NpyHeader header;
  header.data_offset =
      dictionary_offset + load_bits(bytes.substr(length_offset, length_size), std::endian::little);
  require(header.data_offset);

  read_dictionary({bytes.substr(0, header.data_offset), dictionary_offset}, header);
  return header;
}

std::string format_npy_header(NumberType type, std::size_t rows, std::size_t columns) {
  // NumPy aligns the data to 64 bytes, and the header of any matrix fits in two such units.
  constexpr std::size_t size = 128;
  constexpr auto dictionary_size = static_cast<char>(size - length_offset - 2);
  constexpr char order = std::endian::native == std::endian::little ? '<' : '>';

  std::string header = concat(npy_magic, '\1', '\0', dictionary_size, '\0');
  header += concat("{'descr': '", order, kind_letters[static_cast<std::size_t>(type.kind)],
                   type.size, "', 'fortran_order': False, 'shape': (", rows, ", ", columns, "), }");
  header.resize(size - 1, ' ');
  return header + '\n';
}

}  // namespace plesio::io
