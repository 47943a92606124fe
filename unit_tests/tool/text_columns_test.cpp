#include <limits>
#include <utility>

#include "file_fixture.hpp"

namespace plesio::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class TextColumns : public FileTest {
 protected:
  void expect_the_two_points(std::initializer_list<std::string_view> texts) const {
    for (const std::string_view text : texts) {
      SCOPED_TRACE(printable(text));
      EXPECT_NO_THROW(EXPECT_THAT(read(text), holds(3, {1.5, -2, 3, 4, 5.25, 600})));
    }
  }

  void expect_refusals(
      std::initializer_list<std::pair<std::string_view, std::string_view>> cases) const {
    for (const auto& [text, message] : cases) {
      EXPECT_THAT(refusal(text), StartsWith(concat("points: ", message))) << printable(text);
    }
  }
};

TEST_F(TextColumns, ReadsAnySeparator) {
  expect_the_two_points({
      "1.5 -2 3\n4 5.25 600\n",
      "  1.5   -2 \t3  \n\t4 5.25\t\t600",
      "1.5\t-2\t3\n4\t5.25\t600\n",
      "1.5,-2,3\n4,5.25,600\n",
      "1.5, -2,\t3\n4 , 5.25 , 600\n",
      "1.5;-2;3\n4;5.25;600\n",
      "1.5,-2,3,\n4,5.25,600,,\n",
      ",1.5,,-2,3\n,4,,5.25,600\n",
      "\t1.5\t-2\t3\n\t4\t5.25\t600\n",
      "\"1.5\",\"-2\",\"3\"\n\"4\", \"5.25\" ,\"600\"\n",
  });
}

TEST_F(TextColumns, ReadsAnySpellingOfNumbers) {
  expect_the_two_points({
      "+1.5 -2. 3e0\n.4E+1 005.250 6.0D+02\n",
      "1.5 \u22122 3\n4 5.25 600\u00a0\n",
      "1,5;-2;3\n4;5,25;6,0E+02\n",
      "1,500;-2,000;3\n4;5,250;600\n",
      "1,5\t-2\t3\n4\t5,25\t600\n",
      "\"1,5\",-2,3\n4,\"5,25\",600\n",
  });
}

TEST_F(TextColumns, ReadsNonFiniteAndTinyValues) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_THAT(read("NaN inf -Infinity\n1e-400 5e-324 0.1\n").values_as<double>(),
              ElementsAre(testing::IsNan(), infinity, -infinity, 0, 5e-324, 0.1));
}

TEST_F(TextColumns, PassesOverWhatIsNotData) {
  expect_the_two_points({
      "\ufeff1.5,-2,3\r\n4,5.25,600\r\n",
      "1.5,-2,3\r4,5.25,600\r",
      "\n\n1.5 -2 3\n \t\n4 5.25 600\n\n",
      "# 7 8 9\n1.5 -2 3 # first\n% two\n// three\n4 5.25 600\n",
      "Scan of room 12, east wall\n\n1.5 -2 3\n4 5.25 600\n",
      "sep=;\nx;y;z\n1.5;-2;3\n;;\n4;5.25;600\n",
      "Survey,,\nPoints,2,\nx,y,z\nmm,mm,mm\n1.5,-2,3\n4,5.25,600\n",
      "2\n1.5 -2 3\n4 5.25 600\n",
  });
}

TEST_F(TextColumns, PicksColumnsByName) {
  expect_the_two_points({
      "id,Z,label,X,Y,normal_x\n7,3,\"a, \"\"b\"\"\",1.5,-2,0\n8,600,,4,5.25,0\n",
      "x (m) y (m) z (m) t (s)\n1.5 -2 3 9\n4 5.25 600 9\n",
      "Point #;X [mm];Y [mm];Z [mm];note\n1;1,5;-2;3;\n2;4;5,25;600;v1.2\n",
      "pos_x,pos_y,pos_z,mass\n1.5,-2,3,9\n4,5.25,600,9\n",
      "//X,Y,Z,R\n1.5,-2,3,255\n4,5.25,600,255\n",
      "# x y z intensity\n1.5 -2 3 9\n4 5.25 600 9\n",
      ",x,y,z\n0,1.5,-2,3\n1,4,5.25,600\n",
      ",v0,v1,v2\n0,1.5,-2,3\n1,4,5.25,600\n",
      ",0,1,2\n0,1.5,-2,3\n1,4,5.25,600\n",
      "\t0\t1\t2\n0\t1.5\t-2\t3\n1\t4\t5.25\t600\n",
      " x y z\n0 1.5 -2 3\n1 4 5.25 600\n",
      "name\tx\ty\tz\tmy note\npt 1\t1.5\t-2\t3\ta\npt 2\t4\t5.25\t600\tb\n",
      "ID,c1,c2,c3\nA,1.5,-2,3\nB,4,5.25,600\n",
      "X,Y,Elevation,Code\n1.5,-2,3,7\n4,5.25,600,7\n",
      "Point,Northing,Easting,Elev (m)\n1,-2,1.5,3\n2,5.25,4,600\n",
      "x,y,z,elevation\n1.5,-2,3,9\n4,5.25,600,9\n",
  });
}

TEST_F(TextColumns, TakesEveryColumnOfANarrowTable) {
  EXPECT_THAT(read("1\n2\n"), holds(1, {1, 2}));
  EXPECT_THAT(read("1,5\n2,5\n"), holds(2, {1, 5, 2, 5}));
  EXPECT_THAT(read("0,1,2\n3,4,5\n"), holds(3, {0, 1, 2, 3, 4, 5}));
  EXPECT_TRUE(read("1 2\n").is_double());
}

TEST_F(TextColumns, ReadsUtf16) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    std::string bytes;
    for (const char16_t unit :
         std::u16string_view(u"\ufeff\u00b5\U0001f4cf\tb\r\n1\t\u22122\r\n")) {
      bytes += pack(order, unit);
    }
    const PointTable table = read(bytes);
    EXPECT_THAT(table, holds(2, {1, -2}));
    EXPECT_THAT(table.notes, ElementsAre(HasSubstr("'\u00b5\U0001f4cf', 'b'")));
    EXPECT_THAT(refusal(bytes + '1'), HasSubstr("ends inside a UTF-16 character"));
    EXPECT_THAT(refusal(bytes + pack(order, char16_t{0xdc00})), HasSubstr("no UTF-16 character"));
  }
}

TEST_F(TextColumns, ReportsWhatItLeftOut) {
  EXPECT_THAT(read("Title\nx,y,name\n1,2,a\n,,\n4,5,b\n").notes,
              ElementsAre("read 'x', 'y' from the 3 columns named on line 2",
                          "skipped 1 line of text above line 3", "skipped 1 row of empty fields"));
}

TEST_F(TextColumns, NeverTakesADamagedRowForATitleOrComment) {
  expect_refusals({
      {"%\n,,1\n1,a", "line 2: the table's 2 columns hold nothing here"},
      {"1,oops,3\n4,5,6\n", "line 1, column 2: 'oops' is not a number"},
      {"1m 2m 3m\n4 5 6\n", "line 1, column 1: '1m' is not a number"},
      {"1 2\n4 5 6\n7 8 9\n", "line 1: found 2 fields, but the table has 3 columns"},
      {"1.5 a\n4 5 6\n7 8 9\n", "line 1: found 2 fields"},
      {"x,y,z\n1,a\n4,5,6\n", "line 2: found 2 fields"},
      {"x,y,z\nNA,NA,NA\n4,5,6\n", "line 2, column 1: 'NA' is not a number; write nan"},
      {"1,2,3\n#DIV/0!,5,6\n", "line 2, column 1: '#DIV/0!' is not a number"},
      {"1;2;3\n#WERT!;5;6\n", "line 2, column 1: '#WERT!' is not a number"},
      {"color,x,y\nred,1,2\n#ff0000,4,5\n", "line 3: '#ff0000' could begin a comment or label"},
      {"color,x,y\n#ff0000,1,2\nred,4,5\n", "line 2: '#ff0000' could begin a comment or label"},
      {"1,,3\n4,5,6\n", "line 1, column 2: the field is empty"},
      {"5\n1 2 3\n4 5 6\n", "line 2: found 2 rows from here on, but the number above them is 5"},
  });
}

TEST_F(TextColumns, RefusesDamagedRows) {
  expect_refusals({
      {"1 2 3\n4 5 6\n7 8", "line 3: found 2 fields, but the table has 3 columns"},
      {"1,2\n3,4\n5,6,7\n", "line 3: found 3 fields"},
      {"1\t2\t3\n4\t\t6\n", "line 2, column 2: the field is empty"},
      {"x,y,z\n1,2,\n4,5,\n", "line 2, column 3: the field is empty"},
      {"1,2\n3,1e999\n", "line 2, column 2: '1e999' is not a number"},
      {"1,2\n3,\"4\n", "line 2: a quote is not closed"},
      {"x,y\n1,2\nx,y\n3,4\n", "line 3, column 1: 'x' is not a number"},
      {"name,x,y\na,1,2\nTotal,1,2\n", "line 3: the row marked 'Total' is not a point"},
      {"x,y,z\n", "line 1: found no row of numbers"},
      {"# nothing\n\n", "the file has only comments and blank lines"},
  });
}

TEST_F(TextColumns, RefusesWhatIsAmbiguous) {
  expect_refusals({
      {"1,234\t5\n6\t7,890\n", "line 1, column 1: the comma in '1,234' could mark decimals or"},
      {"1.234;5\n6;7,5\n", "line 2, column 2: '7,5' has a comma, but '1.234' on line 1"},
      {"1.234,5;2\n3;4\n", "line 1, column 1: '1.234,5' is not a number"},
      {"x,y\n1,5,2,5\n", "line 2: found 4 fields, but the table has 2 columns"},
      {"1,5 2,5\n3,5 4,5\n", "line 1, column 2: '5 2' is not a number"},
      {"0,1,2\n0.5,1.5,2.5\n", "line 1: 0, 1... could be column names or a point"},
      {"a b\n0 5 6\n1 7 8\n2 1 1\n3 0 4\n", "line 2: column 1 could number the rows"},
      {"x,y,X\n1,2,3\n", "line 1: columns 'x' and 'X' name the same axis"},
  });
}

TEST_F(TextColumns, ChecksRowsFarBelowThoseThatSetTheLayout) {
  std::string text;
  for (int row = 0; row < 1000; ++row) text += concat(row, ",0.5\n");
  EXPECT_EQ(read(text).rows, 1000U);
  EXPECT_THAT(refusal(text + "1;2\n"), HasSubstr("line 1001: found 1 field,"));
}

}  // namespace
}  // namespace plesio::io
