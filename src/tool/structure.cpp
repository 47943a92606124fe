#include "tool/structure.hpp"

#include <utility>

namespace plesio::tool {

LoadedStructure load_structure(const StructureCommand& command, std::string_view noun) {
  Stopwatch watch;
  LoadedStructure loaded{io::read_structure(command.file, command.columns), command.file};
  loaded.read_time = watch.lap();
  loaded.is_double = means_double(command.precision, loaded.points.is_double());
  report_table(noun, loaded.points, loaded.is_double, command.file);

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
