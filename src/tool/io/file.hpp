#pragma once

#include <filesystem>
#include <string>

#include "core/staged_file.hpp"
#include "tool/io/error.hpp"

namespace plesio::io {

/// Every byte of a file or pipe.
std::string read_file(const std::filesystem::path& path);

using StagedFile = detail::StagedFile<FileError>;

/// Whether two names lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace plesio::io
