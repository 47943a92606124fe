#include "file_fixture.hpp"
#include "tool/io/structure_file.hpp"

namespace plesio::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Xyz : public FileTest {
 protected:
  Structure with_header(std::string_view header, std::string_view atom = "H 1 2 3") const {
    return read_structure(save(concat("1\n", header, '\n', atom, '\n')));
  }

  std::string refused(std::string_view bytes) const {
    return error_of([&] { read_structure(save(bytes)); });
  }

  std::string refused_header(std::string_view header) const {
    return error_of([&] { with_header(header); });
  }
};

TEST_F(Xyz, ReadsTheFirstFrame) {
  const Structure structure =
      read_structure(save("\xEF\xBB\xBF 2\r\nenergy=-1.5 flag Lattice=\"1 2 3 4 5 6 7 8 9\" "
                          "Properties=id:I:1:species:S:1:pos:R:3:forces:R:3 pbc=\"T F T\"\r\n"
                          "1 O\t0.5 1E0 -2 0 0 0\r\n2 H 3 4 5 0 0 0\r\n1\r\n\r\nH 0 0 0\r\n"));
  EXPECT_THAT(structure.points, holds(3, {0.5, 1, -2, 3, 4, 5}));
  EXPECT_THAT(structure.vectors[1], ElementsAre(4, 5, 6));
  EXPECT_THAT(structure.periodic, ElementsAre(true, false, true));
  EXPECT_THAT(structure.points.notes, ElementsAre(HasSubstr("first frame")));
}

TEST_F(Xyz, TakesEverySpellingOfTheKeys) {
  for (const char* header : {"Lattice=\"2 0 0 0 3 0 0 0 4\"", "lattice = {2 0 0 0 3 0 0 0 4}",
                             "note=\"a \\\" pbc=F\" \"Lattice\"=[2, 0, 0, 0, 3, 0, 0, 0, 4]",
                             "PBC=[True, true, T] LATTICE='2 0 0 0 3 0 0 0 4'"}) {
    const Structure structure = with_header(header);
    EXPECT_THAT(structure.vectors[2], ElementsAre(0, 0, 4)) << header;
    EXPECT_THAT(structure.periodic, ElementsAre(true, true, true)) << header;
  }
}

TEST_F(Xyz, OtherFilesAreOpenSystems) {
  for (const Structure& structure :
       {with_header("it's \"water"), with_header(""), with_header("pbc=\"F F F\""),
        read_structure(save("x,y,z\n1,2,3\n"))}) {
    EXPECT_THAT(structure.points, holds(3, {1, 2, 3}));
    EXPECT_THAT(structure.periodic, ElementsAre(false, false, false));
  }
}

TEST_F(Xyz, ElementsAreNoCoordinates) {
  for (const char* text : {"2\nwater\n8 1 2 3\n1 4 5 6\n", "2\n\nO 1 2 3\nH 4 5 6\n"}) {
    EXPECT_THAT(read(text), holds(3, {1, 2, 3, 4, 5, 6})) << text;
    EXPECT_THAT(read_structure(save(text)).points, holds(3, {1, 2, 3, 4, 5, 6})) << text;
  }
  EXPECT_THAT(read("2\n8 1 2 3\n1 4 5 6\n", "all"), holds(4, {8, 1, 2, 3, 1, 4, 5, 6}));
  EXPECT_THAT(refusal("1\nLattice=\"1 0 0 0 1 0 0 0 1\"\nH 0 0 0\n"),
              testing::ContainsRegex("is periodic.*pairs.*cluster.*rdf"));
  EXPECT_THAT(read("1\nProperties=id:I:1:species:S:1:pos:R:3\n7 H 1 2 3\n"), holds(3, {1, 2, 3}));
}

TEST_F(Xyz, NeverLosesACellSilently) {
  EXPECT_THAT(refused("title\n1\nLattice=\"1 0 0 0 1 0 0 0 1\"\nH 0 0 0\n"),
              HasSubstr("line 1: an XYZ file must begin with its number of atoms"));
  EXPECT_THAT(refused_header("Lattice=\"1 0 0 0 1 0 0 0\""), HasSubstr("line 2: Lattice is"));
  EXPECT_THAT(refused_header("Lattice=1 0 0 0 1 0 0 0 1"), HasSubstr("nine numbers in quotes"));
  EXPECT_THAT(refused_header("Lattice=\"1 0 0 0 1 0 0 0 nan\""), HasSubstr("'nan'"));
  EXPECT_THAT(refused_header("Lattice=\"1 0 0 0 1 0 0 0 1"), HasSubstr("no closing"));
  EXPECT_THAT(refused_header("#Lattice=\"1 0 0 0 1 0 0 0 1\""), HasSubstr("is no key"));
  EXPECT_THAT(refused_header("pbc=\"T T T\""), HasSubstr("no Lattice"));
  EXPECT_THAT(refused_header("pbc=\"F F\""), HasSubstr("three of T and F"));
  EXPECT_THAT(refused_header("pbc=\"F F F\" pbc=\"F F F\""), HasSubstr("twice"));
}

TEST_F(Xyz, NamesTheLineOfDamage) {
  EXPECT_THAT(refused_header("Properties=species:S:1:forces:R:3"), HasSubstr("needs pos:R:3"));
  EXPECT_THAT(refused_header("Properties=species:S:1:pos:R"), HasSubstr("name:type:columns"));
  EXPECT_THAT(refused("3\n\nH 0 0 0\nH 1 1 1\n"), HasSubstr("line 4: the file ends after 2 of 3"));
  EXPECT_THAT(refused("1\n\nH 0 0 0\nH 1 1 1\n"), HasSubstr("line 4: the frame should end"));
  EXPECT_THAT(refused("2\n\nH 0 0 0\nH 1 1\n"), HasSubstr("line 4: atom 2 of 2 has 3 columns"));
  EXPECT_THAT(refused("2\n\nH 0 0 0\nH 1 x 1\n"), HasSubstr("line 4: column 3 is 'x'"));
}

}  // namespace
}  // namespace plesio::io
