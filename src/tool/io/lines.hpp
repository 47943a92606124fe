#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

namespace plesio::io {

struct Line {
  std::string_view text;
  std::size_t number = 0;  ///< From 1, as editors count.
};

/// Cuts text into lines at LF, CRLF or CR. A copy reads on independently.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  std::optional<Line> next() {
    if (rest_.empty()) return std::nullopt;
    const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view text(rest_.begin(), end);
    rest_.remove_prefix(text.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    return Line{text, ++lines_read_};
  }

  std::size_t lines_read() const { return lines_read_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  std::size_t lines_read_ = 0;
};

}  // namespace plesio::io
