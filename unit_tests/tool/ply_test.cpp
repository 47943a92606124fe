#include <cstdint>
#include <cstdlib>
#include <numeric>

#include "file_fixture.hpp"
#include "tool/io/mesh_file.hpp"

namespace plesio::io {
namespace {

using testing::HasSubstr;
using Ply = FileTest;

constexpr std::string_view xyz = "property float x\nproperty float y\nproperty float z\n";

std::string ply(std::string_view format, std::string_view elements, std::string_view body) {
  return concat("ply\nformat ", format, " 1.0\n", elements, "end_header\n", body);
}

std::string vertices(std::size_t count) {
  return concat("element vertex ", count, '\n', xyz);
}

// Faces come first, the coordinates are out of order and of three types, and a list parts them.
constexpr std::string_view awkward_elements =
    "comment made for a test\n"
    "element face 2\nproperty list uchar int vertex_indices\n"
    "element nothing 18446744073709551615\n"
    "element vertex 2\nproperty short z\nproperty list uint16 float32 weights\n"
    "property float64 x\nproperty uchar red\nproperty float y\n"
    "obj_info one more element\nelement edge 1\nproperty int first\n";

std::string awkward_binary(std::endian order) {
  using Byte = std::uint8_t;
  return ply(
      order == std::endian::big ? "binary_big_endian" : "binary_little_endian", awkward_elements,
      pack(order, Byte{2}, 0, 1, Byte{0}) +
          pack(order, std::int16_t{-3}, std::uint16_t{1}, 9.F, 0.1, Byte{255}, 2.5F) +
          pack(order, std::int16_t{6}, std::uint16_t{0}, 4.0, Byte{10}, -5.F) + pack(order, 1));
}

TEST_F(Ply, FindsTheCoordinatesInEveryFormat) {
  const auto expected = holds(3, {0.1, 2.5, -3, 4, -5, 6});
  EXPECT_THAT(read(awkward_binary(std::endian::little)), expected);
  EXPECT_THAT(read(awkward_binary(std::endian::big)), expected);
  EXPECT_THAT(read(ply("ascii", awkward_elements, "2 0 1\n0\n-3 1 9 0.1 255 2.5\n6 0 4 10 -5\n1")),
              expected);
}

TEST_F(Ply, KeepsSinglePrecision) {
  // Rounding these digits to double first would make a tie, and then give 1.
  const PointTable table = read(ply("ascii", vertices(1), "0.1 1.00000005960464477539063 1e-60\n"));
  EXPECT_FALSE(table.is_double());
  EXPECT_THAT(table, holds(3, {0.1F, 0x1.000002p0, 0}));
}

TEST_F(Ply, ReadsPlanarAndEmptyClouds) {
  EXPECT_THAT(read(ply("ascii", "element vertex 1\nproperty int y\nproperty int x\n", "1 2\n")),
              holds(2, {2, 1}));
  EXPECT_THAT(read(ply("binary_big_endian", vertices(0), "")), holds(3, {}));
}

TEST_F(Ply, KeepsBodyBytesThatLookLikeLineEnds) {
  const auto odd = std::bit_cast<float>(0x3f800d0aU);
  const std::string body = pack(std::endian::little, odd, 2.F, 3.F);
  for (const std::string_view line_end : {"\n", "\r\n"}) {
    std::string header;
    for (const char c : ply("binary_little_endian", vertices(1), "")) {
      header += c == '\n' ? line_end : std::string_view(&c, 1);
    }
    EXPECT_THAT(read(header + body), holds(3, {odd, 2, 3}));
  }
}

TEST_F(Ply, RefusesEveryTruncationOfABinaryFile) {
  const std::string whole = awkward_binary(std::endian::big);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal(whole.substr(0, size), "a.ply"), testing::StartsWith("a.ply: ")) << size;
  }
}

TEST_F(Ply, RefusesCountsThatTheFileCannotHold) {
  for (const std::string_view format : {"ascii", "binary_little_endian"}) {
    EXPECT_EQ(refusal(ply(format, vertices(4611686018427387904), "1.0 2.0 3.0\n")),
              concat("points: line 3: the header declares 4611686018427387904 rows of 'vertex', ",
                     "but the file has room for at most ", format == "ascii" ? 2 : 1));
  }
  EXPECT_THAT(refusal(ply("binary_big_endian",
                          vertices(0) + "element face 1\nproperty list int int corners\n",
                          pack(std::endian::big, -1))),
              HasSubstr("'face' 1 of 1 has a list of impossible length -1"));
}

TEST_F(Ply, RefusesABodyThatDisagreesWithItsHeader) {
  const auto ascii = [&](std::string_view body) {
    return refusal(ply("ascii", vertices(2), body));
  };
  EXPECT_EQ(ascii("1.00 2.00 3.00\n"), "points: line 8: the file ends before 'vertex' 2 of 2");
  EXPECT_EQ(ascii("1 2 3\n4.0 5.0\n"), "points: line 9: 'vertex' 2 of 2 lacks 'z'");
  EXPECT_EQ(ascii("1 2 3\n4 5 6,5\n"), "points: line 9: '6,5' is not a float");
  EXPECT_EQ(ascii("1 2 3\n4 5 1e39\n"), "points: line 9: '1e39' is not a float");
  EXPECT_THAT(ascii("1 2 3 0\n4 5 6\n"), HasSubstr("line 8: 'vertex' 1 of 2 has 4 values"));
  EXPECT_THAT(ascii("1 2 3\n4 5 6\n7 8 9\n"), HasSubstr("line 10: the file has more rows"));
  EXPECT_THAT(refusal(ply("ascii", awkward_elements, "3 0 1\n0\n")),
              HasSubstr("has a list of length '3', followed by 2 values"));
  EXPECT_THAT(refusal(awkward_binary(std::endian::big) + "more"), HasSubstr("4 bytes more"));
}

TEST_F(Ply, RefusesABadHeader) {
  const auto header = [&](std::string_view lines) { return refusal(ply("ascii", lines, "")); };
  EXPECT_THAT(refusal(ply("binary", vertices(0), "")), HasSubstr("line 2: 'format binary 1.0'"));
  EXPECT_THAT(refusal("ply\n" + vertices(0) + "end_header\n"), HasSubstr("no 'format' line"));
  EXPECT_THAT(header("element vertex -1\n"), HasSubstr("line 3: 'element vertex -1' is not"));
  EXPECT_THAT(header(xyz), HasSubstr("line 3: 'property float x' does not belong"));
  EXPECT_THAT(header("element face 0\n"), HasSubstr("no 'element vertex'"));
  EXPECT_THAT(header(vertices(0) + vertices(0)), HasSubstr("'vertex' is declared twice"));
  EXPECT_THAT(header(vertices(0) + "property float x\n"), HasSubstr("'x' is declared twice"));
  EXPECT_THAT(header(vertices(0) + "property real w\n"), HasSubstr("'real' is not a PLY type"));
  EXPECT_THAT(header("element vertex 0\nproperty list int int x\n"),
              HasSubstr("no scalar property 'x'"));
}

// The sums come from the plyfile package, in file order and double precision.
TEST(RealScans, MatchAnotherReader) {
  const char* const folder = std::getenv("PLESIO_DATA_DIR");
  if (folder == nullptr) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";

  struct Scan {
    const char* name;
    std::size_t rows;
    double sum;
  };
  for (const Scan& scan :
       {Scan{"bun_zipper.ply", 35947, 2782.4151447431323}, Scan{"crlf_metadata.ply", 4, 0.0},
        Scan{"horse_big_endian.ply", 48485, 655.8905088629108},
        Scan{"small_gicp_source.ply", 69792, -100012.8150714864}}) {
    const PointTable table = read_points(std::filesystem::path(folder) / "scans" / scan.name);
    const std::vector<double> values = table.values_as<double>();
    EXPECT_EQ(table.rows, scan.rows) << scan.name;
    EXPECT_EQ(table.columns, 3U) << scan.name;
    EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0.0), scan.sum) << scan.name;
  }
}

TEST_F(Ply, ReadsFacesAsTriangles) {
  const auto faces = [&](std::string_view bytes) { return read_mesh(save(bytes)).triangles; };
  EXPECT_THAT(faces(awkward_binary(std::endian::big)), testing::ElementsAre(0, 1, 0));
  // The quadrilateral is concave at vertex 2, so its fan may not start at 1.
  const std::string elements =
      vertices(4) + "element face 1\nproperty list uchar uint vertex_index\n";
  const std::string body = "0 0 0\n4 0 0\n1 1 0\n0 4 0\n";
  EXPECT_THAT(faces(ply("ascii", elements, body + "4 1 2 3 0\n")),
              testing::ElementsAre(2, 3, 0, 1, 2, 0));

  const auto refusal = [&](std::string_view bytes) { return error_of([&] { faces(bytes); }); };
  EXPECT_THAT(refusal(ply("ascii", elements, body + "3 1 2 4\n")),
              HasSubstr("line 14: 'face' 1 of 1 has the corner '4'"));
  EXPECT_THAT(refusal(ply("ascii", elements, body + "3 1 2 0.5\n")), HasSubstr("'0.5'"));
  EXPECT_THAT(refusal(ply("ascii", vertices(4), body)), HasSubstr("no faces"));
  EXPECT_THAT(refusal("v 0 0 0\n"), HasSubstr("must be a PLY file"));
}

TEST_F(Ply, CoversAConcavePolygonExactly) {
  const std::string u_shape =
      "0 0 0\n3 0 0\n3 3 0\n2 3 0\n2 1 0\n1 1 0\n1 3 0\n0 3 0\n8 0 1 2 3 4 5 6 7\n";
  const Mesh mesh = read_mesh(save(ply(
      "ascii", vertices(8) + "element face 1\nproperty list uchar int vertex_indices\n", u_shape)));
  const std::vector<double> values = mesh.vertices.values_as<double>();
  double area = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); i += 3) {
    const auto side = [&](int to, int c) {
      return values[3 * mesh.triangles[i + to] + c] - values[3 * mesh.triangles[i] + c];
    };
    area += std::abs(side(1, 0) * side(2, 1) - side(1, 1) * side(2, 0)) / 2;
  }
  EXPECT_EQ(area, 7);
}

}  // namespace
}  // namespace plesio::io
