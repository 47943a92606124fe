// Atomic writing, for the library and the program. It is all inline, so that the program's readers
// and writers need not link to the library.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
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

/// Opens a file in `folder` that has no name yet, so that it vanishes however the process ends.
/// Returns -1 where the system or the file system cannot do that, as on NFS.
inline int open_unnamed([[maybe_unused]] const std::filesystem::path& folder) {
#ifdef O_TMPFILE
  // Without privileges, only /proc can give the file a name later.
  if (::access("/proc/self/fd", X_OK) == 0) {
    return ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
#endif
  return -1;
}

/// A file that is written beside its destination, so that the destination is always either
/// untouched or complete. Unless committed, it is removed. It has a temporary name only if
/// `OpenUnnamed` fails, and for the instant in which it replaces another file.
template <class Failure, int (*OpenUnnamed)(const std::filesystem::path&) = open_unnamed>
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

    const int unnamed = OpenUnnamed(destination_.parent_path());
    is_named_ = unnamed < 0;
    file_.reset(is_named_ ? std::fopen(temporary_.c_str(), "wbx") : ::fdopen(unnamed, "wb"));
    if (!file_) {
      if (!is_named_) ::close(unnamed);
      fail_with_errno<Failure>(path_, "write in its folder");
    }
    if (exists(old)) ::fchmod(::fileno(file_.get()), static_cast<mode_t>(old.permissions()));
  }

  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  ~StagedFile() {
    file_.reset();
    if (is_named_) ::unlink(temporary_.c_str());
  }

  void write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) {
      fail_with_errno<Failure>(path_, "write");
    }
  }

  /// Ends writing. A full disk shows here at the latest.
  void finish() {
    if (std::fflush(file_.get()) != 0 || ::fsync(::fileno(file_.get())) != 0) {
      fail_with_errno<Failure>(path_, "write");
    }
  }

  /// Replaces the destination, after `finish`.
  void commit() {
    if (!is_named_) {
      // A link never replaces a file; only a rename does.
      if (link_as(destination_)) return;
      if (!link_as(temporary_)) fail_with_errno<Failure>(path_, "write in its folder");
      is_named_ = true;
    }
    if (std::fclose(file_.release()) != 0) fail_with_errno<Failure>(path_, "write");
    if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
      fail_with_errno<Failure>(path_, "replace");
    }
    is_named_ = false;
  }

 private:
  bool link_as(const std::filesystem::path& name) const {
    const std::string self = "/proc/self/fd/" + std::to_string(::fileno(file_.get()));
    return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  std::filesystem::path path_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, CloseFile> file_;
  bool is_named_ = false;  // Whether `temporary_` exists.
};

}  // namespace plesio::detail
