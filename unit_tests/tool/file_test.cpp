#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <limits>
#include <span>

#include "file_fixture.hpp"
#include "tool/io/file.hpp"
#include "tool/io/table_file.hpp"

namespace plesio::io {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

using InputFile = FileTest;

TEST_F(InputFile, SaysWhyItCannotBeRead) {
  EXPECT_EQ(error_of([&] { read_points(path("absent")); }),
            "absent: cannot open: No such file or directory");
  EXPECT_EQ(error_of([&] { read_points(path(".")); }), ".: cannot read: Is a directory");
  EXPECT_EQ(refusal(""), "points: the file is empty");
  EXPECT_THAT(refusal("\x1f\x8b"), HasSubstr("gzip"));
  EXPECT_THAT(refusal("PK\x03\x04"), HasSubstr("zip archive"));
  EXPECT_THAT(refusal(concat("1 2", '\0')), HasSubstr("byte 3: found binary data"));
  EXPECT_THAT(refusal("1 2 3\n", "a.PLY"), HasSubstr("must begin with 'ply'"));
}

TEST_F(InputFile, ErrorsAreOneShortPrintableLine) {
  EXPECT_EQ(refusal("1,2\n3,\x1b[2J\xc2\x9b\xff\u00e9\n", "two\nlines"),
            "two\\x0alines: line 2, column 2: '\\x1b[2J\\xc2\\x9b\\xff\u00e9' is not a number");
  EXPECT_LT(refusal("1,2\n3," + std::string(10000, 'a')).size(), 100U);
}

class OutputFile : public FileTest {
 protected:
  template <class Number>
  TableFile table(std::string_view name, const std::vector<Number>& values) const {
    return {path(name), values.size() / 2, 2, std::span(values)};
  }

  std::string check(const std::vector<fs::path>& outputs,
                    const std::vector<fs::path>& inputs = {}) const {
    std::vector<Output> described;
    for (const fs::path& output : outputs) described.push_back({output});
    return error_of([&] { check_outputs(described, inputs); });
  }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (const auto& entry : fs::directory_iterator(path(""))) {
      found.push_back(entry.path().filename());
    }
    return found;
  }

  template <class Scalar>
  void expect_round_trip(std::string_view name) const {
    using Limits = std::numeric_limits<Scalar>;
    const std::vector<Scalar> values = {Scalar{1} / 3,  1 + Limits::epsilon(), Limits::denorm_min(),
                                        -Limits::min(), Limits::max(),         Limits::infinity()};
    write_tables({table(name, values)});
    EXPECT_EQ(read_points(path(name)).values_as<Scalar>(), values) << name;
  }

  static inline const std::vector<std::int32_t> indices = {7, -1, 2147483647, 0};
};

TEST_F(OutputFile, ReadsBackToTheSameBits) {
  for (const std::string_view name : {"a.npy", "a.CSV"}) {
    expect_round_trip<float>(name);
    expect_round_trip<double>(name);
  }
}

TEST_F(OutputFile, HasTheBytesThatOtherProgramsExpect) {
  write_tables({table("a.csv", indices), table("a.npy", indices)});
  EXPECT_EQ(read_file(path("a.csv")), "7,-1\n2147483647,0\n");

  const std::string dictionary =
      concat("{'descr': '", std::endian::native == std::endian::little ? '<' : '>',
             "i4', 'fortran_order': False, 'shape': (2, 2), }");
  EXPECT_EQ(read_file(path("a.npy")), concat("\x93NUMPY\1", '\0', '\x76', '\0', dictionary,
                                             std::string(117 - dictionary.size(), ' '), '\n',
                                             pack(std::endian::native, 7, -1, 2147483647, 0)));
}

TEST_F(OutputFile, NoneIsReplacedUnlessAllAreWritten) {
  save("old", "small.csv");
  save("old", "large.npy");
  const std::vector<double> large(1000);

  // A limit on file size stands in for a full disk.
  rlimit original{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &original), 0);
  const rlimit tight{1000, original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const std::string error = error_of([&] {
    write_tables({table("small.csv", indices), table("large.npy", large)});
  });
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &original), 0);
  ASSERT_NE(std::signal(SIGXFSZ, handler), SIG_ERR);

  EXPECT_EQ(error, "large.npy: cannot write: File too large");
  EXPECT_EQ(read_file(path("small.csv")), "old");
  EXPECT_EQ(read_file(path("large.npy")), "old");
  EXPECT_THAT(names(), UnorderedElementsAre("small.csv", "large.npy"));
}

TEST_F(OutputFile, AKilledWriterLeavesNothingBehind) {
  const int unnamed = detail::open_unnamed(path(""));
  if (unnamed < 0) GTEST_SKIP() << "this file system has no unnamed files";
  ::close(unnamed);

  save("old", "old.csv");
  const auto write_until = [&](int signal) {
    static_cast<void>(std::signal(signal, SIG_DFL));
    StagedFile replacing(path("old.csv"));
    StagedFile fresh(path("new.csv"));
    replacing.write("1,2\n");
    replacing.finish();
    fresh.write("3,4\n");
    static_cast<void>(std::raise(signal));
  };
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    EXPECT_EXIT(write_until(signal), testing::KilledBySignal(signal), "");
    EXPECT_THAT(names(), UnorderedElementsAre("old.csv"));
    EXPECT_EQ(read_file(path("old.csv")), "old");
  }
}

int lack_unnamed_files(const fs::path& /*folder*/) {
  return -1;
}

TEST_F(OutputFile, TakesATemporaryNameWhereItMust) {
  save("old", "a.csv");
  for (const bool commits : {false, true}) {
    {
      detail::StagedFile<FileError, lack_unnamed_files> file(path("a.csv"));
      file.write("new");
      file.finish();
      EXPECT_EQ(names().size(), 2U);
      if (commits) file.commit();
    }
    EXPECT_THAT(names(), UnorderedElementsAre("a.csv"));
    EXPECT_EQ(read_file(path("a.csv")), commits ? "new" : "old");
  }
}

TEST_F(OutputFile, KeepsLinksAndPermissions) {
  constexpr auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(save("old", "target.csv"), owner_only);
  fs::create_symlink("target.csv", path("link.csv"));

  write_tables({table("link.csv", indices)});
  EXPECT_TRUE(fs::is_symlink(path("link.csv")));
  EXPECT_EQ(read_points(path("target.csv")).rows, 2U);
  EXPECT_EQ(fs::status(path("target.csv")).permissions(), owner_only);
}

TEST_F(OutputFile, CheckingLeavesNothingBehind) {
  EXPECT_EQ(check({path("a.npy"), path("a.csv")}, {path("absent.ply")}), "no error");
  EXPECT_THAT(names(), IsEmpty());
}

TEST_F(OutputFile, ReplacesOnlyAResultOfItsKind) {
  using Kind = Output::Kind;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto replaces = [&]<class Number>(Kind kind, const std::vector<Number>& values,
                                          std::size_t columns = 2) {
    write_tables({table("a.csv", values), table("a.npy", values)});
    const bool csv = holds_earlier_result({path("a.csv"), kind, columns});
    EXPECT_EQ(holds_earlier_result({path("a.npy"), kind, columns}), csv);
    return csv;
  };
  const std::vector<double> unsorted = {0.5, 0.25, 0, 1e-30};
  EXPECT_TRUE(replaces(Kind::indices, std::vector{3, 0, -1, -1}));
  EXPECT_FALSE(replaces(Kind::indices, std::vector{3, 3}, 2));
  EXPECT_FALSE(replaces(Kind::indices, std::vector{3, -2}));
  EXPECT_FALSE(replaces(Kind::indices, unsorted));
  EXPECT_TRUE(replaces(Kind::ids, std::vector<std::int64_t>{3, 3, INT64_MAX, -1}, 2));
  EXPECT_FALSE(replaces(Kind::ids, std::vector<std::int64_t>{3, 3}, 9));
  EXPECT_FALSE(replaces(Kind::indices, std::vector{86239, 37018}, 8));
  EXPECT_FALSE(replaces(Kind::distances, std::vector{5e5, 4e6}, 8));
  EXPECT_FALSE(replaces(Kind::pairs, std::vector{0, 1}, 5));
  EXPECT_TRUE(replaces(Kind::distances, std::vector{0.0F, 1.5F, 1e20F, 1e30F}));
  EXPECT_TRUE(replaces(Kind::distances, std::vector{0.25, 0.5, 1.0, infinity}));
  EXPECT_FALSE(replaces(Kind::distances, unsorted, 2));
  EXPECT_FALSE(replaces(Kind::distances, std::vector{-1.0, 2.0}));
  EXPECT_TRUE(replaces(Kind::ball_distances, unsorted, 2));
  EXPECT_FALSE(replaces(Kind::ball_distances, unsorted, 9));
  EXPECT_TRUE(replaces(Kind::scores, std::vector{2.0, -infinity}));
  EXPECT_FALSE(replaces(Kind::scores, unsorted));
  // Longer than what is examined.
  EXPECT_TRUE(replaces(Kind::distances, std::vector(200'000, 1.0 / 3)));

  EXPECT_EQ(check({save("", "empty.csv")}), "no error");
  for (const std::string_view data :
       {"x,y\n1,2\n", "1;2\n", "1,2\r\n", "1.50,2.25\n", "\x93NUMPY"}) {
    EXPECT_THAT(check({save(data, "data.csv")}), HasSubstr("no earlier result")) << data;
    EXPECT_FALSE(holds_earlier_result({path("data.csv"), Kind::distances, 2})) << data;
  }
}

TEST_F(OutputFile, RefusesANameThatCannotBeWritten) {
  fs::create_directory(path("folder.npy"));
  EXPECT_EQ(check({path("a.txt")}), "a.txt: the name of an output must end in .npy or .csv");
  EXPECT_EQ(check({path("folder.npy")}), "folder.npy: cannot write: not a regular file");
  EXPECT_EQ(check({path("absent/a.npy")}),
            "absent/a.npy: cannot write in its folder: No such file or directory");
}

TEST_F(OutputFile, RespectsReadOnlyFilesAndFolders) {
  if (geteuid() == 0) GTEST_SKIP() << "permissions do not bind root";
  fs::permissions(save("old", "a.csv"), fs::perms::owner_read);
  fs::create_directory(path("locked"));
  fs::permissions(path("locked"), fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_THAT(check({path("a.csv")}), HasSubstr("Permission denied"));
  EXPECT_THAT(check({path("locked/a.csv")}), HasSubstr("Permission denied"));
}

TEST_F(OutputFile, RefusesOneFileUnderTwoNames) {
  const fs::path input = save("1,2\n", "in.csv");
  fs::create_symlink("in.csv", path("link.csv"));
  fs::create_symlink("new.npy", path("dangling.npy"));
  EXPECT_EQ(check({path("link.csv")}, {input}), "link.csv: this output is also an input");
  EXPECT_EQ(check({path("new.npy"), path("./new.npy")}), "./new.npy: two outputs name this file");
  EXPECT_THAT(check({path("new.npy"), path("dangling.npy")}), HasSubstr("two outputs"));
}

}  // namespace
}  // namespace plesio::io
