#pragma once

#include <string>

namespace plesio::io {

/// Drops a byte-order mark, and converts UTF-16 that has one. Anything else is returned as it is.
std::string to_utf8(std::string bytes);

}  // namespace plesio::io
