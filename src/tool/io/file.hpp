#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "runtime/staged_file.hpp"
#include "tool/io/error.hpp"

namespace plesio::io {

/// The bytes of a file or pipe, up to `most`.
std::string read_file(const std::filesystem::path& path, std::size_t most = std::string::npos);

using StagedFile = detail::StagedFile<FileError>;

/// Whether two names lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace plesio::io
