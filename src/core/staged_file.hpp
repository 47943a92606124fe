// Atomic writing, for the library and the program. It is all inline, so that the program's readers
// and writers need not link to the library.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace plesio::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// Throws `Failure(path, cause)`.
template <class Failure>
[[noreturn]] void fail_with_errno(const std::filesystem::path& path, const char* action) {
  const std::string cause = std::generic_category().message(errno);
  throw Failure(path, std::string("cannot ") + action + ": " + cause);
}

/// Renaming onto a symbolic link would replace the link, where a plain write goes through it.
inline std::filesystem::path follow_links(const std::filesystem::path& path) {
  constexpr int most_links = 40;
  std::error_code error;
  std::filesystem::path target = std::filesystem::absolute(path, error);
  for (int i = 0; i < most_links && is_symlink(target, error); ++i) {
    target = target.parent_path() / read_symlink(target, error);
  }
  return target;
}

/// A file that is written under a temporary name beside its destination, so that the destination is
/// always either untouched or complete. Unless committed, it is removed.
template <class Failure>
class StagedFile {
 public:
  explicit StagedFile(std::filesystem::path path)
      : path_(std::move(path)),
        destination_(follow_links(path_)),
        temporary_(destination_.parent_path() /
                   (".plesio-" + std::to_string(std::random_device{}()) + ".tmp")) {
    std::error_code error;
    const std::filesystem::file_status old = status(destination_, error);
    if (!status_known(old)) throw Failure(path_, "cannot write: " + error.message());
    if (exists(old)) {
      if (!is_regular_file(old)) throw Failure(path_, "cannot write: not a regular file");
      // A rename needs only the folder's permission, and would override the file's own.
      if (::access(destination_.c_str(), W_OK) != 0) fail_with_errno<Failure>(path_, "write");
    }

    file_.reset(std::fopen(temporary_.c_str(), "wbx"));
    if (!file_) fail_with_errno<Failure>(path_, "write in its folder");
    if (exists(old)) permissions(temporary_, old.permissions(), error);
  }

  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  ~StagedFile() {
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  void write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) {
      fail_with_errno<Failure>(path_, "write");
    }
  }

  /// Ends writing. A full disk shows here at the latest.
  void finish() {
    if (std::fflush(file_.get()) != 0 || ::fsync(::fileno(file_.get())) != 0 ||
        std::fclose(file_.release()) != 0) {
      fail_with_errno<Failure>(path_, "write");
    }
  }

  /// Replaces the destination, after `finish`.
  void commit() {
    if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
      fail_with_errno<Failure>(path_, "replace");
    }
    temporary_.clear();
  }

 private:
  std::filesystem::path path_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, CloseFile> file_;
};

}  // namespace plesio::detail
