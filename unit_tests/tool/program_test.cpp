// Runs the built program through a shell, as a user does.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <span>

#include "file_fixture.hpp"
#include "tool/io/file.hpp"
#include "tool/io/table_file.hpp"

namespace plesio::io {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Program : public FileTest {
 protected:
  struct Outcome {
    int status = 0;
    std::string output;
    std::string errors;
  };

  Program() { save("x,y,z\n0,0,0\n1,0,0\n0,2,0\n0,0,-1\n", "four.csv"); }

  /// Redirections among the arguments win.
  Outcome run(std::string_view arguments) const {
    const std::string command =
        concat("cd '", path("").string(), "' && '" PLESIO_PROGRAM "' >out 2>err ", arguments);
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, text("out"), text("err")};
  }

  std::string succeed(std::string_view arguments) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.errors;
    return outcome.output;
  }

  void expect_one_line(int status, std::string_view arguments, const std::string& cause) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.errors, AllOf(testing::MatchesRegex("plesio:[^\n]*\n"), HasSubstr(cause)));
  }

  std::string text(std::string_view name) const { return read_file(path(name)); }

  void save_random(std::string_view name, std::size_t rows, std::size_t columns) const {
    std::mt19937 random(rows);
    std::vector<float> values(rows * columns);
    for (float& value : values) value = std::uniform_real_distribution<float>()(random);
    write_tables({{path(name), rows, columns, std::span<const float>(values)}});
  }
};

TEST_F(Program, DescribesItself) {
  EXPECT_THAT(succeed("--help"), AllOf(HasSubstr("info"), HasSubstr("knn"), HasSubstr("ball")));
  EXPECT_THAT(succeed("info --threads 3"), HasSubstr("3 threads"));
  EXPECT_THAT(succeed("ball --help"), HasSubstr("--max-neighbors K"));
  EXPECT_THAT(succeed("--version"), ContainsRegex("^plesio [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
}

TEST_F(Program, RefusesBadArguments) {
  expect_one_line(2, "", "a subcommand is required");
  expect_one_line(2, "nearest", "nearest");
  expect_one_line(2, "knn four.csv", "-k is required; see 'plesio knn --help'");
  expect_one_line(2, "knn four.csv -k 1.5", "-k: '1.5' is not a whole number");
  expect_one_line(2, "knn four.csv -k -1", "'-1' is not a whole number");
  expect_one_line(2, "knn four.csv -k 2147483648", "from 0 to 2147483647");
  expect_one_line(2, "knn four.csv -k 1 --threads 0", "'0' is not a whole number from 1 to");
  expect_one_line(2, "knn four.csv -k 1 --method grid", "'grid' is not one of automatic|");
  expect_one_line(2, "knn four.csv -k 1 --indices ''", "is not a file name");
  expect_one_line(2, "ball four.csv --max-neighbors 1 --radius -1", "'-1' is not a distance");
  expect_one_line(2, "ball four.csv --max-neighbors 1 --radius nan", "'nan' is not a distance");
}

TEST_F(Program, MeasuresDistancesToAMesh) {
  const auto mesh = [](int faces) {
    return concat(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty "
        "float z\n",
        "element face ", faces, "\nproperty list uchar int vertex_indices\nend_header\n",
        "0 0 0\n8 0 0\n0 8 0\n0 0 8\n3 0 2 1\n3 0 1 3\n3 0 3 2\n", faces == 4 ? "3 1 2 3\n" : "");
  };
  save(mesh(4), "closed.ply");
  save(mesh(3), "open.ply");
  save("x,y,z\n1,2,2\n-3,-4,0\n0,0,0\nnan,0,0\n", "probes.csv");
  EXPECT_THAT(succeed("distance open.ply probes.csv --output d.csv"),
              HasSubstr("from 0 to 5, mean 2"));
  EXPECT_EQ(text("d.csv"), "1\n5\n0\ninf\n");
  succeed("distance closed.ply probes.csv --signed --output d.csv");
  EXPECT_EQ(text("d.csv"), "-1\n5\n0\ninf\n");
  for (int round = 0; round < 2; ++round)
    succeed("distance closed.ply four.csv --output colored.ply");
  EXPECT_EQ(read_points(path("colored.ply")).values, read_points(path("four.csv")).values);
  EXPECT_THAT(text("colored.ply"),
              testing::EndsWith(pack(little, -1.0, std::array<std::uint8_t, 1>{255}) + "\xe6\x28" +
                                pack(little, 1.0)));

  expect_one_line(1, "distance open.ply probes.csv --signed", "open.ply: the mesh is not closed");
  expect_one_line(1, "distance closed.ply probes.csv --output open.ply", "did not color");
  expect_one_line(1, "distance closed.ply probes.csv --output closed.ply", "also an input");
  expect_one_line(1, "distance closed.ply probes.csv --columns x,y", "2 coordinates");
  expect_one_line(1, "distance colored.ply probes.csv", "no faces");
  EXPECT_EQ(text("open.ply"), mesh(3));
}

TEST_F(Program, Clusters) {
  save("x\n0\n1\n2\n4\n8\n12\n14\n15\n16\nnan\n", "line.csv");
  EXPECT_THAT(succeed("cluster line.csv --columns x --radius 4 --min-points 4 --output labels.csv"),
              AllOf(HasSubstr("2, from 4 to 5 points"), ContainsRegex("noise +1 point")));
  EXPECT_EQ(text("labels.csv"), "0\n0\n0\n0\n0\n1\n1\n1\n1\n-1\n");
  succeed("cluster line.csv --columns x --link 2 --output labels.csv");
  EXPECT_EQ(text("labels.csv"), "0\n0\n0\n0\n1\n2\n2\n2\n2\n-1\n");
  succeed("cluster line.csv --columns x --min-cluster-size 3 --min-points 1 --output labels.csv");
  EXPECT_EQ(text("labels.csv"), "0\n0\n0\n0\n0\n1\n1\n1\n1\n-1\n");

  save("3\nLattice=\"10 0 0 0 10 0 0 0 10\"\nAr -0.1 0 0\nAr 5 0 0\nAr 9.7 0 0\n", "cell.xyz");
  succeed("cluster cell.xyz --link 0.35 --output labels.csv");
  EXPECT_EQ(text("labels.csv"), "0\n1\n0\n");
  for (int round = 0; round < 2; ++round) succeed("cluster four.csv --link 1 --output colored.ply");
  EXPECT_EQ(read_points(path("colored.ply")).values, read_points(path("four.csv")).values);
  EXPECT_THAT(text("colored.ply"), AllOf(HasSubstr("property int label\n"),
                                         testing::EndsWith(pack(little, std::int32_t{0}))));

  save("3\n0\n1\n", "classes.csv");
  expect_one_line(1, "cluster four.csv --link 1 --output classes.csv", "no earlier result");
  expect_one_line(1, "cluster cell.xyz --radius 1e9 --min-points 2", "cell.xyz: a point would");
  expect_one_line(2, "cluster four.csv", "--link");
  expect_one_line(2, "cluster four.csv --link 1 --min-cluster-size 2", "--link");
  expect_one_line(2, "cluster four.csv --link 1 --min-points 2", "excludes");
  expect_one_line(2, "cluster four.csv --radius 1", "requires --min-points");
  expect_one_line(2, "cluster four.csv --min-cluster-size 1", "from 2 to");
}

TEST_F(Program, WritesARadialDistribution) {
  save("1\nLattice=\"2 0 0 2 2 0 0 0 2\"\nPo 0 0 0\n", "cubic.xyz");
  for (const std::string name : {"g.csv", "g.csv", "g.npy", "g.npy"})
    succeed("rdf cubic.xyz --cutoff 3 --bins 4 --output " + name);
  const std::vector<double> table = read_points(path("g.npy")).values_as<double>();
  const auto ratio = [](double neighbors, double inner, double outer) {
    return neighbors * 8 / (4 * std::numbers::pi / 3 * (std::pow(outer, 3) - std::pow(inner, 3)));
  };
  EXPECT_THAT(table,
              testing::Pointwise(testing::DoubleNear(1e-12),
                                 {0.375, 0.0, 0.0, 1.125, 0.0, 0.0, 1.875, ratio(6, 1.5, 2.25), 3.0,
                                  2.625, ratio(12, 2.25, 3), 6.0}));
  EXPECT_THAT(succeed("rdf cubic.xyz"), HasSubstr("100 bins up to 0.7071"));
  EXPECT_THAT(succeed("rdf four.csv --cutoff 2 --bins 2 --volume 8"), ContainsRegex("pairs +3\n"));

  expect_one_line(1, "rdf four.csv --cutoff 2", "give --volume and --cutoff");
  save("1,2,3\n4,5,6\n", "data.csv");
  expect_one_line(1, "rdf cubic.xyz --output data.csv", "no earlier result");
  expect_one_line(2, "rdf cubic.xyz --cutoff 0", "above 0");
  expect_one_line(2, "rdf cubic.xyz --bins 0", "from 1 to");
}

TEST_F(Program, RefusesBadFiles) {
  save("1 2\n3 oops\n", "bad.txt");
  save("1 2\n", "flat.txt");
  save("7\n", "kept.csv");
  expect_one_line(1, "knn absent.ply -k 1", "absent.ply: cannot open");
  expect_one_line(1, "knn bad.txt -k 1 --indices kept.csv", "bad.txt: line 2, column 2: 'oops'");
  expect_one_line(1, "knn four.csv -k 1 --queries flat.txt", "flat.txt: queries have 2 coord");
  expect_one_line(1, "knn bad.txt -k 1 --indices i.txt", "i.txt: the name of an output must");
  expect_one_line(1, "knn four.csv -k 1 --indices ./four.csv", "also an input");
  EXPECT_EQ(text("kept.csv"), "7\n");
}

TEST_F(Program, RefusesBadIndexCommands) {
  expect_one_line(2, "index", "see 'plesio index --help'");
  expect_one_line(2, "index build four.csv i --lists 2 --bits 4",
                  "see 'plesio index build --help'");
  expect_one_line(1, "index build four.csv four.csv --lists 1 --subquantizers 1", "also an input");
  expect_one_line(1, "index build four.csv no/i --lists 1 --subquantizers 1", "cannot write");
  expect_one_line(1, "index search four.csv four.csv -k 1 --probes 1", "not an index file");
}

TEST_F(Program, NeverReplacesData) {
  const std::string data = "0.5,0.25\n-1,2\n";
  for (const std::string_view name : {"base.tsv", "queries.tsv", "a.csv"}) save(data, name);
  expect_one_line(1, "index build *.tsv --lists 1 --subquantizers 1",
                  "queries.tsv: the index would replace a file that is no index");
  EXPECT_EQ(text("out"), "");
  for (const std::string_view arguments :
       {"knn -k 2 --indices *.csv", "knn -k 2 --squared-distances *.csv",
        "ball --radius 9 --max-neighbors 2 --squared-distances *.csv",
        "pairs --cutoff 1 --output *.csv", "index search i -k 2 --indices *.csv",
        "index search i -k 2 --scores *.csv"}) {
    expect_one_line(1, arguments, "a.csv: this output would replace");
  }
  EXPECT_EQ(text("queries.tsv"), data);
  EXPECT_EQ(text("a.csv"), data);
}

TEST_F(Program, ListsPairs) {
  save("2\nLattice=\"3 0 0 0 9 0 0 0 9\"\nH 0 0 0\nH 4 0 0\n", "two.xyz");
  EXPECT_THAT(succeed("pairs two.xyz --cutoff 2 --output p.csv"), ContainsRegex("pairs +4"));
  EXPECT_EQ(text("p.csv"), "0,1,-2,0,0\n0,1,-1,0,0\n1,0,1,0,0\n1,0,2,0,0\n");
  succeed("pairs four.csv --cutoff 1 --half --precision float --output p.csv");
  EXPECT_EQ(text("p.csv"), "0,1,0,0,0\n0,3,0,0,0\n");

  save("1\nLattice=\"3 0 0 6 0 0 0 0 9\"\nH 0 0 0\n", "flat.xyz");
  expect_one_line(1, "pairs flat.xyz --cutoff 2", "flat.xyz: the cell is singular");
  expect_one_line(2, "pairs two.xyz --cutoff -1", "'-1' is not a distance");
}

TEST_F(Program, SearchesTheChosenColumns) {
  // With its intensity, the first point's nearest would be the third.
  save("0 0 0 0\n1 0 0 90\n5 0 0 0\n", "scan.txt");
  expect_one_line(1, "knn scan.txt -k 1", "--columns 1,2,3");
  expect_one_line(1, "pairs scan.txt --cutoff 1", "--columns 1,2,3");
  expect_one_line(1, "index build scan.txt i --lists 1 --subquantizers 1", "--columns 1,2,3");
  expect_one_line(2, "knn scan.txt -k 1 --columns 0,1,2", "numbers from 1");

  succeed("knn scan.txt -k 1 --exclude-self --columns 1,2,3 --indices i.csv");
  EXPECT_EQ(text("i.csv"), "1\n0\n1\n");
  succeed("knn scan.txt -k 1 --exclude-self --columns all --indices i.csv");
  EXPECT_EQ(text("i.csv"), "2\n0\n0\n");
  succeed("pairs scan.txt --cutoff 1 --half --columns 1-3 --output p.csv");
  EXPECT_EQ(text("p.csv"), "0,1,0,0,0\n");
}

TEST_F(Program, GivesQueriesTheSameColumnsOnlyWhereTheyMeanTheSame) {
  save("E,N,code\n0,0,7\n0,9,8\n", "points.csv");
  save("E,N,code\n1,8,0\n", "alike.csv");
  save("code,N,E\n0,1,8\n", "reordered.csv");
  save("0 1 8 0\n", "bare.txt");
  const auto nearest = [&](std::string_view arguments) {
    succeed(concat("knn points.csv -k 1 --indices i.csv ", arguments));
    return text("i.csv");
  };
  EXPECT_EQ(nearest("--columns 1,2 --queries alike.csv"), "1\n");
  EXPECT_EQ(nearest("--columns E,N --queries reordered.csv"), "0\n");
  EXPECT_EQ(nearest("--columns E,N --queries bare.txt --query-columns 2,3"), "1\n");
  for (const std::string_view arguments :
       {"--columns all --queries reordered.csv", "--columns 1,2 --queries reordered.csv",
        "--columns 1,2 --queries bare.txt", "--columns E,N --queries bare.txt"}) {
    expect_one_line(1, concat("knn points.csv -k 1 ", arguments), "--query-columns");
  }
  expect_one_line(2, "knn points.csv -k 1 --query-columns 1", "--queries");
}

TEST_F(Program, ShowsTheBuild) {
  EXPECT_THAT(succeed("info"), AllOf(ContainsRegex("kokkos +[0-9]+\\.[0-9]+"),
                                     ContainsRegex("execution space +[A-Z]"),
                                     ContainsRegex("native path +(not )?available")));
}

TEST_F(Program, FindsTheNearest) {
  EXPECT_THAT(succeed("knn four.csv -k 2 --exclude-self --indices i.csv --squared-distances d.npy"),
              AllOf(HasSubstr("4 x 3 double"), HasSubstr("8, from 2 to 2 per query"),
                    ContainsRegex("search time +[0-9.]+ ms")));
  EXPECT_EQ(text("i.csv"), "1,3\n0,3\n0,1\n0,1\n");
  EXPECT_THAT(read_points(path("d.npy")), holds(2, {1, 1, 1, 2, 4, 5, 1, 2}));
}

TEST_F(Program, FillsABallInIndexOrderAndPadsIt) {
  save("1 0 0\nnan 0 0\n0 2.5 0\n", "queries.txt");
  EXPECT_THAT(succeed("ball four.csv --queries queries.txt --radius 1 --max-neighbors 2 --verify "
                      "--indices i.csv --squared-distances d.csv"),
              AllOf(HasSubstr("keeps 1 row out"), HasSubstr("1 of 3 queries reached")));
  EXPECT_EQ(text("i.csv"), "0,1\n-1,-1\n2,-1\n");
  EXPECT_EQ(text("d.csv"), "1,0\ninf,inf\n0.25,inf\n");
}

TEST_F(Program, FollowsThePrecisionOfItsFilesUnlessTold) {
  save_random("float.npy", 5, 3);
  const auto writes_double = [&](std::string_view arguments) {
    succeed(concat("knn -k 1 --squared-distances d.npy ", arguments));
    return read_points(path("d.npy")).is_double();
  };
  EXPECT_FALSE(writes_double("float.npy"));
  EXPECT_TRUE(writes_double("float.npy --queries four.csv"));
  EXPECT_TRUE(writes_double("float.npy --precision double"));
  EXPECT_FALSE(writes_double("four.csv --precision float"));
}

TEST_F(Program, TakesTheForcedPathAndVerifiesIt) {
  save_random("cloud.npy", 300, 3);
  for (const std::string_view method : {"tree", "brute_force"}) {
    for (const std::string_view search : {"knn -k 9", "ball --radius 0.2 --max-neighbors 9"}) {
      EXPECT_THAT(
          succeed(concat(search, " cloud.npy --verify --backend portable --method ", method)),
          AllOf(HasSubstr(concat("portable, ", method)), HasSubstr("300 of 300 queries match")));
    }
  }
}

TEST_F(Program, SearchesManyDimensionsButNotWithATree) {
  save_random("wide.npy", 50, 70);
  EXPECT_THAT(succeed("knn wide.npy -k 60 --verify"), HasSubstr("50 of 50 queries match"));

  const Outcome refused = run("knn wide.npy -k 1 --method tree --indices i.npy");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, HasSubstr("plesio::knn: "));
  EXPECT_FALSE(std::filesystem::exists(path("i.npy")));
}

TEST_F(Program, BuildsAndSearchesAnIndexInEitherFormat) {
  // With as many codewords as values, codes lose nothing.
  std::string vectors;
  for (int i = 0; i < 16; ++i) vectors += concat(i, ' ', 2 * i, '\n');
  save(vectors, "vectors.txt");
  save("3.25 6\nnan 0\n", "queries.txt");
  for (const std::string_view name : {"index.plesio", "index.faiss"}) {
    EXPECT_THAT(
        succeed(concat("index build vectors.txt ", name, " --lists 1 --subquantizers 2 --bits 4")),
        HasSubstr("IVF-PQ, 16 x 2"));
    EXPECT_EQ(text("err"), "");
    EXPECT_EQ(text(name).starts_with("IwPQ"), name.ends_with(".faiss"));
    std::filesystem::rename(path(name), path("index"));
    succeed(
        "index search index queries.txt -k 2 --probes 9 --indices i.csv --squared-distances d.csv");
    EXPECT_EQ(text("i.csv"), "3,4\n-1,-1\n");
    EXPECT_EQ(text("d.csv"), "0.0625,4.5625\ninf,inf\n");
  }
  expect_one_line(2, "index search index queries.txt -k 1", "needs --probes");
  expect_one_line(1, "index search index four.csv -k 1 --probes 1", "queries have 3 components");
  expect_one_line(1, "index search index queries.txt -k 1 --probes 1 --scores s.csv",
                  "not --scores");
  const std::string before = text("index");
  expect_one_line(1, "index build vectors.txt index --lists 1 --subquantizers 2", "at least 256");
  EXPECT_EQ(text("index"), before);
}

TEST_F(Program, KeepsWholeVectorsAndChoosesProbesForARecall) {
  save("0 1\n1 1\n2 1\n10 1\n11 1\n12 1\n", "vectors.txt");
  save("5.75 1\n", "queries.txt");
  EXPECT_THAT(succeed("index build vectors.txt i.faiss --lists 2"), HasSubstr("IVF-Flat, 6 x 2"));
  const std::string search = "index search i.faiss queries.txt -k 2 --indices i.csv ";
  EXPECT_THAT(succeed(search + "--recall 0.5"), HasSubstr("in 1 list"));
  EXPECT_EQ(text("i.csv"), "2,1\n");
  EXPECT_THAT(succeed(search + "--recall 0.99"), HasSubstr("in 2 lists"));
  EXPECT_EQ(text("i.csv"), "2,3\n");
  expect_one_line(2, search, "needs --recall, or --probes");
  expect_one_line(2, search + "--recall 99", "such as 0.99");

  EXPECT_THAT(succeed("index build vectors.txt i --lists 2 --half --metric cosine"),
              HasSubstr("of halves"));
  succeed("index search i vectors.txt -k 1 --probes 1 --scores s.csv");
  EXPECT_EQ(text("s.csv"), "1\n1\n1\n1\n1\n1\n");
  expect_one_line(2, "index build vectors.txt i.faiss --lists 2 --metric cosine", "no cosine");
}

TEST_F(Program, RoundsToFloatOnlyWhereThatIsHarmless) {
  std::mt19937 random(1);
  const auto save_doubles = [&](std::string_view name, std::size_t rows, double origin,
                                double extent, double outlier = 0) {
    std::vector<double> values(2 * rows);
    for (double& x : values) x = origin + std::uniform_real_distribution(0.0, extent)(random);
    values[0] += outlier;
    write_tables({{path(name), rows, 2, std::span<const double>(values)}});
  };
  const std::string build = "index build v.csv i --lists 4 --subquantizers 2 --bits 4";
  const std::string search = "index search i q.npy -k 1 --probes 4";

  for (const double extent : {10.0, 2000.0}) {
    save_doubles("v.csv", 2000, 4e6, extent);
    expect_one_line(1, build, "use 'plesio knn'");
    EXPECT_FALSE(std::filesystem::exists(path("i")));
  }
  succeed(build + " --precision float");
  save_doubles("q.npy", 1, 4e6 + 1000, 1, 0.1);
  expect_one_line(1, search, "q.npy: an index holds floats");
  succeed(search + " --precision float");

  save_doubles("v.csv", 2000, 10, 1, 1e12);
  succeed(build);
  save_doubles("v.csv", 2000, 10, 1);
  succeed(build);
  succeed("index search i v.csv -k 1 --probes 4");
  save_doubles("q.npy", 9, 0, 1, 1e60);
  expect_one_line(1, search, "vector 0 is too large");
}

TEST_F(Program, SearchesAFlatIndexOfFaissByInnerProduct) {
  const std::string header = pack(little, 1, 2LL, 0LL, 0LL, true, 0);
  save("IxMp" + header + "IxFI" + header + pack(little, 2LL, 3.0F, 5.0F, 2LL, 7LL, 1LL << 40),
       "flat");
  save("2\n", "query.txt");
  succeed("index search flat query.txt -k 3 --indices i.npy --scores s.csv");
  EXPECT_THAT(read_points(path("i.npy")), holds(3, {0x1p40, 7, -1}));
  EXPECT_EQ(text("s.csv"), "10,6,-inf\n");
}

TEST_F(Program, ShowsProgressOnATerminal) {
  const int terminal = ::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (terminal < 0 || ::unlockpt(terminal) != 0) GTEST_SKIP() << "there are no pseudoterminals";
  save_random("vectors.npy", 20, 2);
  succeed(concat("index build vectors.npy i --lists 1 --subquantizers 1 --bits 4 2>",
                 ::ptsname(terminal)));
  std::string shown(4096, ' ');
  shown.resize(std::max<std::ptrdiff_t>(::read(terminal, shown.data(), shown.size()), 0));
  ::close(terminal);
  EXPECT_THAT(shown,
              AllOf(ContainsRegex("centroids +.#+ +. 10%"), ContainsRegex("adding +.#+. 100%")));
}

TEST_F(Program, TreatsEmptyInputAsOrdinary) {
  save_random("none.npy", 0, 3);
  succeed("knn none.npy --queries four.csv -k 1 --verify --indices i.csv");
  EXPECT_EQ(text("i.csv"), "-1\n-1\n-1\n-1\n");
  succeed("knn four.csv --queries none.npy -k 2 --verify --indices i.npy");
  EXPECT_THAT(read_points(path("i.npy")), holds(2, {}));
  EXPECT_THAT(succeed("knn four.csv -k 0 --verify"), HasSubstr("0, from 0 to 0 per query"));
}

TEST_F(Program, VerifiesARealScan) {
  const char* const folder = std::getenv("PLESIO_DATA_DIR");
  if (folder == nullptr) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  std::filesystem::create_symlink(std::filesystem::absolute(folder) / "scans" / "bun_zipper.ply",
                                  path("bunny.ply"));
  EXPECT_THAT(succeed("knn bunny.ply -k 8 --verify"),
              AllOf(HasSubstr("35947 x 3 float"), HasSubstr("1000 of 35947 queries match")));
}

TEST_F(Program, ReproducesThePublishedSiftNeighbors) {
  const char* const folder = std::getenv("PLESIO_DATA_DIR");
  if (folder == nullptr) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  std::filesystem::create_symlink(std::filesystem::absolute(folder) / "vectors", path("sift"));
  std::string published = text("sift/sift_queries_top20.tsv");
  std::replace(published.begin(), published.end(), '\t', ',');
  for (const std::string_view options :
       {"", "--method gemm", "--method gemm --precision float --backend portable"}) {
    succeed(concat("knn sift/sift_5k.tsv --queries sift/sift_queries.tsv -k 20 --indices i.csv ",
                   options));
    EXPECT_EQ(text("i.csv"), published) << options;
  }
  EXPECT_THAT(succeed("knn sift/sift_5k.tsv --queries sift/siftsmall_query.fvecs -k 20 --verify "
                      "--precision float --method gemm"),
              AllOf(HasSubstr("100 x 128 float"), HasSubstr("100 of 100 queries match")));
}

}  // namespace
}  // namespace plesio::io
