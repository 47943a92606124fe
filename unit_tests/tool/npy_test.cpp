#include <cstdint>
#include <limits>

#include "file_fixture.hpp"

namespace plesio::io {
namespace {

using testing::HasSubstr;
using Npy = FileTest;

constexpr std::endian big = std::endian::big;

std::string npy_file(std::string_view dictionary, std::string_view data, char version = 1) {
  const std::string length = pack(little, static_cast<std::uint32_t>(dictionary.size() + 1));
  return concat("\x93NUMPY", version, '\0', length.substr(0, version == 1 ? 2 : 4), dictionary,
                '\n', data);
}

std::string npy(std::string_view descr, std::string_view shape, std::string_view data,
                char version = 1) {
  return npy_file(
      concat("{'descr': '", descr, "', 'fortran_order': False, 'shape': ", shape, ", }"), data,
      version);
}

TEST_F(Npy, ReadsEveryVersionAndByteOrder) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_THAT(read(npy("<f4", "(1, 2)", pack(little, 0.1F, -2.F), version)),
                holds(2, {0.1F, -2}));
    EXPECT_THAT(read(npy(">f8", "(1, 2)", pack(big, 0.1, -2.0), version)), holds(2, {0.1, -2}));
  }
}

TEST_F(Npy, ReadsFortranOrderAndAnySpellingOfTheHeader) {
  EXPECT_THAT(read(npy_file(R"({"shape":(2L,3L),"fortran_order":True,"descr":"<i4"})",
                            pack(little, 1, 4, 2, 5, 3, 6))),
              holds(3, {1, 2, 3, 4, 5, 6}));
}

TEST_F(Npy, ReadsIntegersAsDouble) {
  EXPECT_THAT(read(npy("|u1", "(2,)", "\xff\x01")), holds(1, {255, 1}));
  EXPECT_THAT(read(npy("|i1", "(2,)", "\xff\x01")), holds(1, {-1, 1}));
  EXPECT_THAT(read(npy(">i2", "(1,)", "\x80\x01")), holds(1, {-32767}));
  EXPECT_THAT(read(npy("<u4", "(1,)", pack(little, 0xffffffffU))), holds(1, {4294967295}));
  EXPECT_THAT(read(npy("<i8", "(1,)", pack(little, std::int64_t{-9007199254740991}))),
              holds(1, {-9007199254740991.0}));
  EXPECT_TRUE(read(npy("|u1", "(1,)", "a")).is_double());
}

TEST_F(Npy, NeverRoundsAnInteger) {
  constexpr std::int64_t odd = (std::int64_t{1} << 53) + 1;
  EXPECT_THAT(refusal(npy("<i8", "(1,)", pack(little, -odd))), HasSubstr("-9007199254740993"));
  EXPECT_THAT(refusal(npy("<u8", "(1,)", pack(little, odd))), HasSubstr("no double holds"));
  EXPECT_THAT(read(npy("<i8", "(3,)", pack(little, odd + 1, odd - odd, INT64_MIN))),
              holds(1, {0x1p53 + 2, 0, -0x1p63}));
}

TEST_F(Npy, ReadsHalfAsFloat) {
  const PointTable table =
      read(npy(">f2", "(5,)", pack(big, u'\xbe00', u'\x7bff', u'\x0001', u'\x7c00', u'\x7e00')));
  EXPECT_FALSE(table.is_double());
  EXPECT_THAT(table.values_as<double>(),
              testing::ElementsAre(-1.5, 65504, 0x1p-24, std::numeric_limits<double>::infinity(),
                                   testing::IsNan()));
}

TEST_F(Npy, ReadsAnEmptyArray) {
  EXPECT_THAT(read(npy("<f4", "(0, 3)", "")), holds(3, {}));
}

TEST_F(Npy, RefusesEveryTruncation) {
  const std::string whole = npy("<f4", "(2, 1)", pack(little, 1.F, 2.F), 2);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal(whole.substr(0, size), "a.npy"), testing::StartsWith("a.npy: ")) << size;
  }
}

TEST_F(Npy, RefusesAShapeThatDisagreesWithTheData) {
  EXPECT_THAT(refusal(npy("<f4", "(4294967296, 4294967296)", "")),
              HasSubstr("ends after 0 of its 4294967296 x 4294967296 values"));
  EXPECT_THAT(refusal(npy("<f4", "(99999999999999999999, 3)", "")), HasSubstr("impossible extent"));
  EXPECT_THAT(refusal(npy("<f4", "(-1, 3)", "")), HasSubstr("impossible extent"));
  EXPECT_THAT(refusal(npy("|u1", "(1, 2)", "abc")), HasSubstr("goes on for 1 byte after"));
}

TEST_F(Npy, RefusesWhatIsNotATableOfNumbers) {
  for (const std::string_view descr : {"<c8", "|O", "|b1", "<U3", "<f16", "<M8[s]", "<i3", ""}) {
    EXPECT_THAT(refusal(npy(descr, "(0,)", "")), HasSubstr(concat("dtype '", descr, "' is not")));
  }
  EXPECT_THAT(refusal(npy_file("{'descr': [('x', '<f4')]}", "")), HasSubstr("named fields"));
  EXPECT_THAT(refusal(npy_file("{'descr': '<f4', 'shape': (0,)}", "")),
              HasSubstr("lacks 'fortran_order'"));
  EXPECT_THAT(refusal(npy("|u1", "(1, 1, 1)", "a")), HasSubstr("3 axes"));
  EXPECT_THAT(refusal(npy("|u1", "()", "a")), HasSubstr("0 axes"));
  EXPECT_THAT(refusal(npy("|u1", "(5, 0)", "")), HasSubstr("0 coordinates"));
  EXPECT_THAT(refusal(npy("|u1", "(1,)", "a", 4)), HasSubstr("byte 6: format version 4.0"));
}

}  // namespace
}  // namespace plesio::io
