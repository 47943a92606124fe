#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace plesio::io {

/// A table that a command is going to write.
struct Output {
  enum class Kind : std::uint8_t {
    indices,
    ids,
    distances,
    ball_distances,
    scores,
    pairs,
    labels,
    rdf
  };

  std::filesystem::path path;
  Kind kind = Kind::indices;
  std::size_t columns = 0;
};

/// Whether the file at the output's path is empty, or begins as a table of that kind would. Neither
/// CSV nor .npy has room for a mark, so only the values can tell a result from a user's data.
bool holds_earlier_result(const Output& output);

}  // namespace plesio::io
