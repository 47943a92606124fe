#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tool/io/error.hpp"
#include "tool/io/point_file.hpp"

namespace plesio::io {

/// Gives each test an empty folder.
class FileTest : public testing::Test {
 protected:
  FileTest() { std::filesystem::create_directory(folder_); }
  ~FileTest() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path path(std::string_view name) const { return folder_ / name; }

  std::filesystem::path save(std::string_view bytes, std::string_view name = "points") const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  PointTable read(std::string_view bytes) const { return read_points(save(bytes)); }

  PointTable read(std::string_view bytes, std::string_view columns) const {
    return read_points(save(bytes), parse_column_choice(columns).value());
  }

  /// The message of the `FileError` that `action` throws, with the folder left out.
  template <class Action>
  std::string error_of(Action action) const {
    try {
      action();
    } catch (const FileError& error) {
      std::string message = error.what();
      if (message.starts_with(path("").string())) message.erase(0, path("").string().size());
      return message;
    }
    return "no error";
  }

  std::string refusal(std::string_view bytes, std::string_view name = "points") const {
    return error_of([&] { read_points(save(bytes, name)); });
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::path(testing::TempDir()) / concat("plesio-", std::random_device{}());
};

/// Matches a `PointTable` with these row-major values.
inline testing::Matcher<const PointTable&> holds(std::size_t columns,
                                                 const std::vector<double>& values) {
  return testing::AllOf(testing::Field("rows", &PointTable::rows, values.size() / columns),
                        testing::Field("columns", &PointTable::columns, columns),
                        testing::Property("values", &PointTable::values_as<double>, values));
}

inline constexpr std::endian little = std::endian::little;

template <class... Numbers>
std::string pack(std::endian order, Numbers... numbers) {
  const auto bytes_of = [order](auto number) {
    auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
    if (order != std::endian::native) std::ranges::reverse(bytes);
    return std::string(bytes.begin(), bytes.end());
  };
  return (std::string() + ... + bytes_of(numbers));
}

}  // namespace plesio::io
