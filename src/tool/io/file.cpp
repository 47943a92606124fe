#include "tool/io/file.hpp"

#include <algorithm>
#include <array>
#include <system_error>

namespace plesio::io {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t most) {
  const std::unique_ptr<std::FILE, detail::CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) detail::fail_with_errno<FileError>(path, "open");

  std::string bytes;
  std::error_code size_unknown;
  if (const auto size = fs::file_size(path, size_unknown); !size_unknown) {
    bytes.reserve(std::min<std::size_t>(size, most));
  }

  std::array<char, 65536> block{};
  std::size_t count = block.size();
  while (count == block.size()) {
    count = std::fread(block.data(), 1, std::min(block.size(), most - bytes.size()), file.get());
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) detail::fail_with_errno<FileError>(path, "read");
  return bytes;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::equivalent(a, b, error)) return true;
  const fs::path first = detail::follow_links(a);
  const fs::path second = detail::follow_links(b);
  return first.filename() == second.filename() &&
         fs::equivalent(first.parent_path(), second.parent_path(), error);
}

}  // namespace plesio::io
