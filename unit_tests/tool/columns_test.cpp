// Which columns and rows of a table are points.
#include "file_fixture.hpp"
#include "tool/io/table_file.hpp"

namespace plesio::io {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Columns : public FileTest {
 protected:
  std::string refusal_with(std::string_view bytes, std::string_view columns) const {
    return error_of([&] { read(bytes, columns); });
  }

  /// `count` fields: the prefix with `first`, `first + step` and so on.
  static std::string series(int count, int first, int step, std::string_view prefix = "") {
    std::string row;
    for (int i = 0; i < count; ++i) row += concat(i > 0 ? "," : "", prefix, first + i * step);
    return row + '\n';
  }
};

TEST_F(Columns, ThatAreNotCertainMustBeChosen) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"1 2 3 90\n4 5 6 10\n", "1,2,3"},
      {"1 2 3 255 0 0\n4 5 6 0 255 0\n", "1-3"},
      {"a 1 2 3\nb 4 5 6\n", "2-4"},
      {"Point,E,N,Z\n7,1,2,3\n9,4,5,6\n", "E,N,Z"},
      {"Point,E (m),N (m),Z (m)\n7,1,2,3\n9,4,5,6\n", "e, n, 4"},
      {"Point,E,N,Z\n-,m,m,m\n7,1,2,3\n9,4,5,6\n", "E,N,Z"},
      {"# H N E code\n3 2 1 9\n6 5 4 9\n", "E,N,H"},
      {"\"p\",\"Points:0\",\"Points:1\",\"Points:2\"\n9,1,2,3\n8,4,5,6\n",
       "Points:0,Points:1,Points:2"},
      {"E,N,H,sigma_x,sigma_y,sigma_z\n1,2,3,0,0,0\n4,5,6,0,0,0\n", "E,N,H"},
      {"Nr;X;Y;H\n7;1,0;2;3\n9;4;5;6\n", "X,Y,H"},
      {"Easting,Northing,RL\n1,2,3\n4,5,6\n", "all"},
      {"x,y,height\n1,2,3\n4,5,6\n", "x,y,height"},
      {"E,y,z\n1,2,3\n4,5,6\n", "all"},
      {"X,x,y,z\n9,1,2,3\n9,4,5,6\n", "x,y,z"},
  };
  for (const auto& [text, columns] : cases) {
    EXPECT_THAT(refusal(text), HasSubstr("--columns")) << text;
    EXPECT_THAT(read(text, columns), holds(3, {1, 2, 3, 4, 5, 6})) << text;
  }
}

TEST_F(Columns, APlaneIsCertainOnlyBesideLabels) {
  EXPECT_THAT(read("id,x,y,name\n7,1,2,well\n"), holds(2, {1, 2}));
  EXPECT_THAT(refusal("Nr;X;Y;H\n7;1;2;3\n"),
              AllOf(HasSubstr("'H' could be a third"), HasSubstr("--columns 2,3,4 if")));

  std::string late = "x,y,H\n";
  for (int row = 0; row < 300; ++row) late += "1,2,\n";
  EXPECT_THAT(refusal(late + "1,2,3 m\n"), HasSubstr("'H' could be a third"));
}

TEST_F(Columns, OfAWideTableAreOneVector) {
  EXPECT_THAT(refusal(series(16, 5, 2)), HasSubstr("--columns all"));
  EXPECT_EQ(read(series(16, 5, 2), "all").columns, 16U);

  const std::string row = series(17, 5, 2);
  const std::string names = series(17, 0, 1, "dim_");
  for (const std::string& text :
       {row, names + row, "id," + names + "a," + row, "," + series(17, 0, 1) + "0," + row,
        "id," + series(17, 0, 1) + "a," + row}) {
    EXPECT_THAT(read(text), holds(17, read(row).values_as<double>())) << text;
  }
  EXPECT_THAT(refusal("label," + names + "1," + row), HasSubstr("--columns"));
  EXPECT_THAT(
      refusal(series(3, 0, 1, "Points:").insert(0, "p,").insert(0, "a,b,c,d,e,f,g,h,i,j,k,l,m,") +
              row),
      HasSubstr("--columns"));
}

TEST_F(Columns, ThatNumberTheRowsAreNoCoordinate) {
  const std::string rows = "101,5,1\n102,3,2\n103,8,0\n107,1,1\n";
  EXPECT_THAT(refusal(rows), HasSubstr("--columns 2-3 if"));
  EXPECT_THAT(refusal("Point,E,N\n7,1,2\n3,4,5\n"),
              HasSubstr("not certain which of the 3 columns"));
  EXPECT_EQ(read(rows, "all").columns, 3U);
  EXPECT_EQ(read("x,y,z\n" + rows).columns, 3U);
  EXPECT_EQ(read("0 0 0\n1 0 0\n2 0 0\n3 0 0\n").columns, 3U);

  std::string wide;
  for (int row = 0; row < 4; ++row) wide += concat(row, ',', series(20, row, 3));
  EXPECT_THAT(refusal(wide), HasSubstr("--columns 2-21 if"));
  EXPECT_THAT(read(",a,b,c,d\n0,1,2,3,4\n", "all"), holds(4, {1, 2, 3, 4}));
}

TEST_F(Columns, OfAnArrayCanBeChosenToo) {
  const std::vector<float> values = {1, 2, 3, 4, 5, 6, 7, 8};
  write_tables({{path("a.npy"), 2, 4, std::span(values)}});
  EXPECT_EQ(read_points(path("a.npy")).columns, 4U);
  EXPECT_THAT(read_points(path("a.npy"), parse_column_choice("4,1-2").value()),
              holds(3, {4, 1, 2, 8, 5, 6}));
  EXPECT_THAT(read("1\n\nH 1 2 3\n", "all"), holds(3, {1, 2, 3}));
}

TEST_F(Columns, ABadChoiceSaysWhatThereIs) {
  for (const std::string_view text : {"", "0", "1,,2", "1,", "3-2", "0-2"}) {
    EXPECT_FALSE(parse_column_choice(text)) << text;
  }
  EXPECT_THAT(refusal_with("1 2\n", "1-3"),
              HasSubstr("no column 3; give --columns numbers from 1 to 2"));
  EXPECT_THAT(refusal_with("1 2\n", "E"), HasSubstr("no header names a column 'E'"));
  EXPECT_THAT(refusal_with("E N\n1 2\n", "E,H"), HasSubstr("some of 'E', 'N'"));
  EXPECT_THAT(refusal_with("E N\n1 2\n", "E,1"), HasSubstr("column 1 twice"));
  EXPECT_THAT(refusal_with("E E\n1 2\n", "E"), HasSubstr("columns 1 and 2 are both called 'E'"));
  EXPECT_THAT(refusal_with("1\n\nH 1 2 3\n", "2,3"), HasSubstr("XYZ file says itself"));
  EXPECT_THAT(refusal_with("ply\n", "1,2"), HasSubstr("PLY file says itself"));
}

TEST_F(Columns, ASummaryIsNoPoint) {
  for (const std::string_view label : {"Average", "MEAN:", "Grand Total", "Max (m)"}) {
    EXPECT_THAT(refusal(concat("name,x,y\na,1,2\nb,3,4\n", label, ",2,3\n")),
                HasSubstr(concat("line 4: the row marked '", label, "' is not a point")));
  }
  EXPECT_THAT(refusal("name,x,y\nSum,4,6\na,1,2\nb,3,4\n"), HasSubstr("line 2: the row marked"));
  for (const std::string_view label : {"Keskiarvo", ""}) {
    EXPECT_THAT(refusal(concat("id,x,y\nP1,1,2\nP2,3,4\n", label, ",2,3\n")),
                HasSubstr("line 4: every other row is numbered"));
  }
  EXPECT_EQ(read("kind,x,y\nmean,1,2\nmean,3,4\n").rows, 2U);
  EXPECT_EQ(read("id,x,y\n1,1,2\n2,3,4\nCP1,5,6\n").rows, 3U);
}

TEST_F(Columns, CountsAndNumberedNamesAreNoPoint) {
  EXPECT_THAT(refusal("3 0 0\n0.5 0 0\n0 1.5 0\n0 0 2.5\n"), HasSubstr("line 1: 3 could count"));
  EXPECT_EQ(read("3.0 0 0\n0.5 0 0\n0 1.5 0\n0 0 2.5\n").rows, 4U);
  EXPECT_THAT(refusal(series(20, 0, 1) + series(20, 7, 3)), HasSubstr("could be column names"));
  EXPECT_THAT(refusal_with("word,0,1\ncat,0.5,1.5\n", "2,3"), HasSubstr("could be column names"));
  EXPECT_THAT(refusal_with("site,2020,2021\n1,5,6\n2,7,8\n", "2,3"),
              HasSubstr("line 1: every other row is numbered"));
}

}  // namespace
}  // namespace plesio::io
