// Real scans, from the folder that PLESIO_DATA_DIR names.
#include "points/harness/check.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/runner.hpp"
#include "support/environment.hpp"
#include "support/runtime.hpp"
#include "tool/io/point_file.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Scans);

Rows every(int64_t step, const Rows& rows) {
  Rows chosen{.dimensions = rows.dimensions};
  for (int64_t i = 0; i < rows.size(); i += step) {
    const auto row = rows.values.begin() + i * rows.dimensions;
    chosen.values.insert(chosen.values.end(), row, row + rows.dimensions);
  }
  return chosen;
}

void search_scan(const std::string& name, int64_t size, Precision precision) {
  if (!data_folder()) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  const io::PointTable table = io::read_points(*data_folder() / "scans" / name);
  const Rows points{.dimensions = static_cast<int>(table.columns),
                    .values = table.values_as<double>()};
  ASSERT_EQ(points.size(), size);

  const Problem some{name, precision, points, every(1 + size / 70, points)};
  EXPECT_TRUE(is_exact(some, each_kind(some, 16)));

  const Problem whole{name, precision, points};
  const std::vector<Question> questions = {
      {.k = 8, .exclude_self = true},
      {.kind = Kind::ball_query, .k = 8, .radius = radius_holding(whole, 12)}};
  EXPECT_TRUE(is_exact(whole, questions, direct_paths()));
  if (!on_device()) return;
  for (const Question& question : questions) {
    EXPECT_TRUE(make_runner(whole)->answer(question, {}) ==
                make_host_runner(whole)->answer(question, {}))
        << question << ": the device and the host differ";
  }
}

TEST_P(Scans, Bunny) {
  search_scan("bun_zipper.ply", 35'947, GetParam());
}

TEST_P(Scans, Horse) {
  search_scan("horse_big_endian.ply", 48'485, GetParam());
}

TEST_P(Scans, ThousandsOfPointsAtTheOrigin) {
  search_scan("small_gicp_source.ply", 69'792, GetParam());
}

TEST_P(Scans, FourPoints) {
  search_scan("crlf_metadata.ply", 4, GetParam());
}

}  // namespace
}  // namespace plesio::test
