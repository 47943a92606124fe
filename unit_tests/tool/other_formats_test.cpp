#include "file_fixture.hpp"
#include "tool/io/structure_file.hpp"

namespace plesio::io {
namespace {

using OtherFormat = FileTest;

testing::Matcher<std::string> says_it_is(std::string_view format) {
  return testing::AllOf(testing::HasSubstr(concat(' ', format)),
                        testing::HasSubstr("Plesio reads PLY, XYZ"));
}

TEST_F(OtherFormat, IsKnownByItsContent) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"OFF", "OFF\n2 0 0\n0 0 0\n1 1 1\n"},
      {"OFF", "# colored\r\nCOFF 1 0 0\r\n0 0 0 1 1 1 1\r\n"},
      {"OBJ", "# mesh\no tri\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
      {"STL", "solid a\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n"},
      {"VTK", "# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 1 float\n0 0 0\n"},
      {"PCD", "VERSION .7\nFIELDS x y z\nPOINTS 1\nDATA ascii\n1 2 3\n"},
      {"LAS", "LASF\1\2"},
      {"Matrix Market", "%%MatrixMarket matrix coordinate real general\n5 5 1\n1 2 0.5\n"},
      {"Esri", "ncols 2\nnrows 1\ncellsize 5\n1 2\n"},
      {"GRO", "water\n    1\n    1SOL     OW    1   0.500   1.250  -1.000\n   2.0   2.0   2.0\n"},
      {"PDB", "ATOM      1  N   GLY A   1       1.000   2.000   3.000  1.00  0.00           N\n"},
      {"CIF", "data_a\n_cell_length_a 4\n"},
      {"MDL", "a\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0 0.0 0.0 C 0 0\n"},
      {"MOL2", "@<TRIPOS>MOLECULE\n"},
      {"VASP", "Cu\n1.0\n3 0 0\n0 3 0\n0 0 3\nCu\n1\nDirect\n0 0 0\n"},
      {"LAMMPS dump", "ITEM: TIMESTEP\n0\nITEM: ATOMS id type x y z\n1 1 0 0 0\n"},
      {"LAMMPS data", "melt\n\n1 atoms\n0 9 xlo xhi\n\nAtoms\n\n1 1 1 0 0 0 0\n"},
  };
  for (const auto& [format, text] : cases) {
    EXPECT_THAT(refusal(text), says_it_is(format));
    EXPECT_THAT(error_of([&] { read(text, "all"); }), says_it_is(format));
    EXPECT_THAT(error_of([&] { read_structure(path("points")); }), says_it_is(format));
  }
}

TEST_F(OtherFormat, IsKnownByItsNameOrAtLeastSaysWhatIsRead) {
  EXPECT_THAT(refusal("1 0 0\n0 0 0\n", "mesh.OFF"), says_it_is("OFF"));
  EXPECT_THAT(refusal(concat("PAR1", '\0')), says_it_is("binary data"));
  EXPECT_THAT(refusal("{\"points\": []}\n"), says_it_is("no row of numbers"));
}

TEST_F(OtherFormat, DoesNotClaimTablesThatShareAWord) {
  for (const std::string_view text : {"ATOM  X  Y  Z\nC 1 2 3\n", "OFFSET scan\n1 2 3\n",
                                      "v x y z\n9 1 2 3\n", "1\n\nV 1 2 3\n"}) {
    EXPECT_THAT(read(text), holds(3, {1, 2, 3})) << text;
  }
}

}  // namespace
}  // namespace plesio::io
