#pragma once

#include <string_view>

namespace plesio::io {

/// Throws `FormatError`, which says what is read, if the first lines or the extension (in lower
/// case) show a format that is not. Many of those would pass for columns of text in part.
void refuse_other_format(std::string_view bytes, std::string_view extension);

/// Ends a message about a file that is in none of the formats.
inline constexpr std::string_view formats_read =
    "Plesio reads PLY, XYZ, extended XYZ, .npy, .fvecs and columns of text";

}  // namespace plesio::io
