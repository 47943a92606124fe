#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tool/io/text_fields.hpp"

namespace plesio::io {

/// In lower case and without a unit: "X (mm)" is "x".
std::string bare_name(std::string_view name);

/// For x, y and z, the columns that bear that letter or, failing that, a word that can only mean
/// it, such as "pos_x" or "easting".
std::array<std::vector<std::size_t>, 3> axis_claims(const Fields& names);

/// Whether at least two axes are claimed.
bool names_axes(const Fields& names);

/// Whether this is what pandas and R call their leading column of row numbers.
bool is_unnamed(std::string_view name);

/// Whether a leading column of this name holds row labels.
bool names_row_labels(std::string_view name);

/// The first few names, in quotes, for a message.
std::string list_names(const Fields& names);

}  // namespace plesio::io
