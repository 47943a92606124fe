// The first steps of the commands that take positions in a cell.
#pragma once

#include <plesio/cell.hpp>
#include <plesio/error.hpp>

#include "tool/device.hpp"
#include "tool/io/error.hpp"
#include "tool/io/structure_file.hpp"
#include "tool/report.hpp"
#include "tool/structure_command.hpp"

namespace plesio::tool {

struct LoadedStructure : io::Structure {
  Cell cell() const { return {vectors, periodic}; }

  /// Returns `search(device, cloud)`, in the precision that was chosen.
  template <class Search>
  auto search(const Search& search) const {
    return is_double ? search_in<double>(search) : search_in<float>(search);
  }

  /// The user made no call, so in the message of an Error the file takes its place.
  template <class Call>
  auto blaming_file(const Call& call) const {
    try {
      return call();
    } catch (const Error& error) {
      const std::string_view message = error.what();
      throw io::FileError(file, message.substr(message.find(' ') + 1));
    }
  }

  std::filesystem::path file;
  bool is_double;
  Milliseconds read_time;

 private:
  template <class Scalar, class Search>
  auto search_in(const Search& search) const {
    const std::vector<Scalar> values = points.values_as<Scalar>();
    const Device device;
    report("device", device.info().capabilities.device);
    return blaming_file([&] { return search(device, Cloud<Scalar>{values, points.columns}); });
  }
};

/// Reads it, and reports its size and its cell. `noun` names its rows.
LoadedStructure load_structure(const StructureCommand& command, std::string_view noun);

}  // namespace plesio::tool
