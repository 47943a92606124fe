#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace plesio::io {

/// The float or double nearest to all of `text`, whatever the locale; nothing if `text` is not a
/// number or is too large. Takes nan, inf, a plus sign, U+2212 for minus, and Fortran's 1.5D+03.
template <class Scalar>
std::optional<Scalar> parse_real(std::string_view text);

/// The same, with a comma in place of the point.
std::optional<double> parse_decimal_comma(std::string_view text);

/// Nothing unless `text` is all digits and fits.
std::optional<std::size_t> parse_count(std::string_view text);

}  // namespace plesio::io
