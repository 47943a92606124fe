#include "tool/io/colored_ply.hpp"

#include <bit>
#include <string>

#include "tool/io/file.hpp"
#include "tool/io/table_file.hpp"

namespace plesio::io {

namespace {

constexpr std::string_view opening =
    std::endian::native == std::endian::little
        ? "ply\nformat binary_little_endian 1.0\ncomment colored by plesio\n"
        : "ply\nformat binary_big_endian 1.0\ncomment colored by plesio\n";

void check_colored_ply(const std::filesystem::path& output,
                       const std::vector<std::filesystem::path>& inputs) {
  check_writable(output, inputs);
  if (!exists(output)) return;
  if (const std::string start = read_file(output, opening.size());
      !start.empty() && !start.starts_with(opening)) {
    throw FileError(output,
                    "this output would replace a file that plesio did not color; name another "
                    "file, or remove this one first");
  }
}

}  // namespace

bool names_ply(const std::filesystem::path& path) {
  return lowercase(path.extension().string()) == ".ply";
}

void check_table_or_ply(const Output& output, const std::vector<std::filesystem::path>& inputs) {
  if (names_ply(output.path)) return check_colored_ply(output.path, inputs);
  if (const std::string ending = lowercase(output.path.extension().string());
      ending != ".npy" && ending != ".csv")
    throw FileError(output.path, "the name of the output must end in .npy, .csv or .ply");
  check_outputs({output}, inputs);
}

template <class Scalar, class Value>
void write_colored_ply(const std::filesystem::path& path,
                       const ColoredPoints<Scalar, Value>& points) {
  const char* real = sizeof(Scalar) == sizeof(float) ? "property float " : "property double ";
  StagedFile file(path);
  file.write(concat(
      opening, "element vertex ", points.values.size(), '\n', real, "x\n", real, "y\n", real, "z\n",
      "property uchar red\nproperty uchar green\nproperty uchar blue\n",
      std::is_integral_v<Value> ? "property int " : real, points.value_name, "\nend_header\n"));
  std::string row;
  const auto append = [&](const auto& value) {
    row.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (std::size_t i = 0; i < points.values.size(); ++i) {
    row.clear();
    for (std::size_t c = 0; c < 3; ++c)
      append(c < points.dimensions ? points.coordinates[i * points.dimensions + c] : 0);
    append(points.colors[i]);
    append(points.values[i]);
    file.write(row);
  }
  file.finish();
  file.commit();
}

template void write_colored_ply(const std::filesystem::path&, const ColoredPoints<float>&);
template void write_colored_ply(const std::filesystem::path&, const ColoredPoints<double>&);
template void write_colored_ply(const std::filesystem::path&,
                                const ColoredPoints<float, std::int32_t>&);
template void write_colored_ply(const std::filesystem::path&,
                                const ColoredPoints<double, std::int32_t>&);

}  // namespace plesio::io
