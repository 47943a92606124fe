#include "points/harness/problem.hpp"

#include <algorithm>
#include <iomanip>

namespace plesio::test {
namespace {

std::ostream& operator<<(std::ostream& out, const Rows& rows) {
  switch (rows.packing) {
    case Packing::single: return out << rows.size();
    case Packing::stacked: return out << rows.clouds << 'x' << rows.capacity();
    case Packing::lengths: return out << rows.clouds << 'x' << rows.capacity() << " with lengths";
    case Packing::offsets: return out << rows.size() << " packed in " << rows.clouds;
  }
  return out;
}

}  // namespace

Span Rows::cloud(int64_t which) const {
  if (packing == Packing::offsets) return {bounds[which], bounds[which + 1]};
  const int64_t length =
      packing == Packing::lengths ? std::clamp<int64_t>(bounds[which], 0, capacity()) : capacity();
  return {which * capacity(), which * capacity() + length};
}

int64_t Rows::capacity() const {
  return packing == Packing::offsets ? size() : size() / std::max<int64_t>(clouds, 1);
}

std::ostream& operator<<(std::ostream& out, Precision precision) {
  return out << (precision == Precision::float32 ? "float" : "double");
}

std::ostream& operator<<(std::ostream& out, const Problem& problem) {
  out << problem.name << ' ' << problem.precision << " d=" << problem.points.dimensions
      << (problem.cell.is_periodic() ? " periodic" : "") << (problem.has_box() ? " in a box" : "")
      << " n=" << problem.points;
  return problem.queries ? out << " m=" << *problem.queries : out << " self";
}

std::ostream& operator<<(std::ostream& out, const Question& question) {
  switch (question.kind) {
    case Kind::knn: out << "knn k=" << question.k; break;
    case Kind::ball_query:
      out << "ball_query k=" << question.k
          << (question.keep == Keep::first ? " first" : " nearest");
      break;
    case Kind::radius_search: out << "radius_search"; break;
  }
  if (question.radii.empty()) {
    out << " r=" << std::setprecision(17) << question.radius;
  } else {
    out << ' ' << question.radii_precision << " radii";
  }
  return out << (question.is_squared ? " squared" : "") << (question.strict ? " strict" : "")
             << (question.exclude_self ? " exclude_self" : "") << ' ' << to_string(question.norm)
             << (question.padding == Padding::first ? " padded with first" : "")
             << (question.with_distances ? "" : " no distances");
}

}  // namespace plesio::test
