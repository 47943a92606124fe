// Temporary files.
#pragma once

#include <cstdint>
#include <string>

#include "indexes.hpp"

namespace plesio::test {

/// A folder that lives as long as this does.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  Path operator/(const std::string& name) const { return path_ / name; }
  std::int64_t entries() const;

 private:
  Path path_;
};

std::string bytes_of(const Path& path);
void write_bytes(const Path& path, const std::string& bytes);

}  // namespace plesio::test
