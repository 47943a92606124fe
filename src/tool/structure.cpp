#include "tool/structure.hpp"

#include <utility>

namespace plesio::tool {

LoadedStructure load_structure(const std::filesystem::path& file, const io::ColumnChoice& columns,
                               Precision precision, std::string_view noun) {
  Stopwatch watch;
  LoadedStructure loaded{io::read_structure(file, columns), file};
  loaded.read_time = watch.lap();
  const io::PointTable& points = loaded.points;
  loaded.is_double =
      precision == Precision::of_files ? points.is_double() : precision == Precision::float64;
  report(noun, points.rows, " x ", points.columns, loaded.is_double ? " double" : " float",
         ", from ", file.string());
  for (const std::string& note : points.notes) report("", note);

  std::string_view label = "cell";
  for (int axis = 0; axis < 3; ++axis) {
    if (!loaded.periodic[axis]) continue;
    const auto& v = loaded.vectors[axis];
    report(std::exchange(label, ""), "periodic along ", "abc"[axis], std::setprecision(10), " = (",
           v[0], ", ", v[1], ", ", v[2], ")");
  }
  if (!label.empty()) report(label, "open");
  return loaded;
}

}  // namespace plesio::tool
