#include "tool/io/file.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "tool/io/error.hpp"

namespace plesio::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_with_errno(const fs::path& path, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  throw FileError(path, concat("cannot ", action, ": ", cause));
}

// Renaming onto a symbolic link would replace the link, where a plain write goes through it.
fs::path follow_links(const fs::path& path) {
  constexpr int most_links = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int i = 0; i < most_links && fs::is_symlink(target, error); ++i) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  return target;
}

}  // namespace

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_with_errno(path, "open");

  std::string bytes;
  std::error_code size_unknown;
  if (const auto size = fs::file_size(path, size_unknown); !size_unknown) bytes.reserve(size);

  std::array<char, 65536> block{};
  std::size_t count = block.size();
  while (count == block.size()) {
    count = std::fread(block.data(), 1, block.size(), file.get());
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail_with_errno(path, "read");
  return bytes;
}

StagedFile::StagedFile(fs::path path)
    : path_(std::move(path)),
      destination_(follow_links(path_)),
      temporary_(destination_.parent_path() / concat(".plesio-", std::random_device{}(), ".tmp")) {
  std::error_code error;
  const fs::file_status old = fs::status(destination_, error);
  if (!fs::status_known(old)) throw FileError(path_, "cannot write: " + error.message());
  if (fs::exists(old)) {
    if (!fs::is_regular_file(old)) throw FileError(path_, "cannot write: not a regular file");
    // A rename needs only the folder's permission, and would override the file's own.
    if (::access(destination_.c_str(), W_OK) != 0) fail_with_errno(path_, "write");
  }

  file_.reset(std::fopen(temporary_.c_str(), "wbx"));
  if (!file_) fail_with_errno(path_, "write in its folder");
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), error);
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void StagedFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) {
    fail_with_errno(path_, "write");
  }
}

void StagedFile::finish() {
  if (std::fflush(file_.get()) != 0 || ::fsync(::fileno(file_.get())) != 0 ||
      std::fclose(file_.release()) != 0) {
    fail_with_errno(path_, "write");
  }
}

void StagedFile::commit() {
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail_with_errno(path_, "replace");
  temporary_.clear();
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::equivalent(a, b, error)) return true;
  const fs::path first = follow_links(a);
  const fs::path second = follow_links(b);
  return first.filename() == second.filename() &&
         fs::equivalent(first.parent_path(), second.parent_path(), error);
}

}  // namespace plesio::io
