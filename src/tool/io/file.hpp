#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace plesio::io {

/// Every byte of a file or pipe.
std::string read_file(const std::filesystem::path& path);

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// A file that is written under a temporary name beside its destination, so that the destination is
/// always either untouched or complete. Unless committed, it is removed.
class StagedFile {
 public:
  explicit StagedFile(std::filesystem::path path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void write(std::string_view bytes);
  /// Ends writing. A full disk shows here at the latest.
  void finish();
  /// Replaces the destination, after `finish`.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, CloseFile> file_;
};

/// Whether two names lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace plesio::io
