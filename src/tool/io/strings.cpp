#include "tool/io/strings.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace plesio::io {
namespace {

constexpr std::string_view no_break_space = "\xc2\xa0";

// The length of the UTF-8 character that `text` begins with, or 0 if it is invalid or a control.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;

  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0U) != 0x80) return 0;
    code = (code << 6U) | (byte & 0x3fU);
  }

  // Below these lie the C1 controls and the overlong forms.
  constexpr std::array<char32_t, 3> smallest = {0xa0, 0x800, 0x10000};
  const bool valid = code >= smallest[length - 2] && code <= 0x10ffff && (code >> 11U) != 0x1b;
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return valid && !breaks_or_reorders ? length : 0;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  auto begin = std::ranges::find_if_not(text, is_blank);
  while (begin != text.end()) {
    const auto end = std::find_if(begin, text.end(), is_blank);
    words.emplace_back(begin, end);
    begin = std::find_if_not(end, text.end(), is_blank);
  }
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      shown += text.substr(0, length);
    } else {
      const auto byte = static_cast<unsigned char>(text.front());
      shown += {'\\', 'x', hex[byte / 16], hex[byte % 16]};
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 40;
  return concat('\'', printable(text.substr(0, longest)), text.size() > longest ? "...'" : "'");
}

std::string counted(std::size_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace plesio::io
