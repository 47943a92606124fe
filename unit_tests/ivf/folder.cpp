#include "folder.hpp"

#include <fstream>
#include <iterator>
#include <random>

namespace plesio::test {

Folder::Folder()
    : path_(Path(testing::TempDir()) / ("plesio-" + std::to_string(std::random_device{}()))) {
  create_directory(path_);
}

Folder::~Folder() {
  remove_all(path_);
}

std::int64_t Folder::entries() const {
  return std::distance(std::filesystem::directory_iterator(path_), {});
}

std::string bytes_of(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_bytes(const Path& path, const std::string& bytes) {
  std::filesystem::remove(path);  // Truncating it instead would wait for the disk.
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace plesio::test
