#pragma once

#include <cstddef>
#include <stdexcept>

#include "tool/search.hpp"

namespace plesio::tool {

/// An answer differs from brute force. The message gives the first entry that does.
class Mismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Compares evenly spaced queries, bit for bit, with a brute force that shares no code with the
/// library. Returns how many it compared, or throws `Mismatch`.
template <class Scalar>
std::size_t verify(const Search<Scalar>& search, const Answer<Scalar>& answer);

}  // namespace plesio::tool
