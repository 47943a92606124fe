// Files and recall against Faiss itself.
#include <faiss/IndexFlat.h>
#include <faiss/IndexHNSW.h>
#include <faiss/IndexIVFFlat.h>
#include <faiss/IndexIVFPQ.h>
#include <faiss/MetaIndexes.h>
#include <faiss/index_io.h>

#include <cmath>
#include <fstream>
#include <iostream>

#include "folder.hpp"
#include "model.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace plesio::test {
namespace {

constexpr Metric metrics[] = {Metric::squared_l2, Metric::inner_product};

faiss::MetricType faiss_metric(Metric metric) {
  return metric == Metric::squared_l2 ? faiss::METRIC_L2 : faiss::METRIC_INNER_PRODUCT;
}

struct FaissIvf {
  FaissIvf(int dimensions, int lists, int subquantizers, int bits, Metric metric)
      : quantizer(dimensions, faiss_metric(metric)),
        index(&quantizer, dimensions, lists, subquantizers, bits, faiss_metric(metric)) {
    index.cp.min_points_per_centroid = index.pq.cp.min_points_per_centroid = 1;  // No warnings.
  }

  faiss::IndexFlat quantizer;
  faiss::IndexIVFPQ index;
};

Answer search(const faiss::Index& index, const Vectors& queries, int k) {
  Answer answer{Ids(queries.count() * k), std::vector<float>(queries.count() * k)};
  index.search(queries.count(), queries[0], k, answer.values.data(), answer.ids.data());
  return answer;
}

/// Where ids differ, the values of the two must tie to rounding.
void expect_same_neighbors(const Answer& ours, const Answer& theirs) {
  int different = 0;
  for (std::size_t i = 0; i < ours.ids.size(); ++i) {
    EXPECT_EQ(ours.ids[i] < 0, theirs.ids[i] < 0);
    if (ours.ids[i] < 0) continue;
    EXPECT_NEAR(ours.values[i], theirs.values[i], 1e-4);
    different += ours.ids[i] != theirs.ids[i] ? 1 : 0;
  }
  EXPECT_LE(different, std::ssize(ours.ids) / 50);
}

class Faiss : public testing::Test {
 protected:
  Faiss() {
    for (std::int64_t& id : ids_) id = 1'000'000'000'000 - 7 * id;
  }

  std::unique_ptr<faiss::Index> read() const {
    return std::unique_ptr<faiss::Index>(faiss::read_index(path_.c_str()));
  }

  const Path& written(const faiss::Index& index) const {
    faiss::write_index(&index, path_.c_str());
    return path_;
  }

  Folder folder_;
  Path path_ = folder_ / "index.faiss";
  Vectors vectors_ = clustered(600, 18);
  Vectors queries_ = clustered(30, 18, 2);
  Ids ids_ = ids_below(600);
};

TEST_F(Faiss, FlatFilesGoBothWays) {
  for (const Metric metric : metrics) {
    for (const Ids& ids : {Ids(), ids_}) {
      TestFlat ours(18, {metric});
      ours.add(vectors_, ids);
      ours.save(path_, FileFormat::faiss);
      const std::string our_bytes = bytes_of(path_);
      expect_same_neighbors(ours.search(queries_, 10), search(*read(), queries_, 10));

      faiss::IndexFlat flat(18, faiss_metric(metric));
      faiss::IndexIDMap mapped(&flat);
      ids.empty() ? flat.add(600, vectors_[0]) : mapped.add_with_ids(600, vectors_[0], ids.data());
      const TestFlat loaded = TestFlat::load(ids.empty() ? written(flat) : written(mapped));
      EXPECT_TRUE(same(loaded.search(queries_, 10), ours.search(queries_, 10)));
      EXPECT_TRUE(our_bytes == bytes_of(path_));
    }
  }
}

TEST_F(Faiss, OpensOurIvfPqFiles) {
  for (const Metric metric : metrics) {
    for (int bits = 4; bits <= 8; ++bits) {
      TestIvf ours(18, 12, 9, {bits, metric});
      ours.save(path_, FileFormat::faiss);
      EXPECT_FALSE(read()->is_trained);
      ours.train(vectors_, brief_training());
      for (const int count : {3, 600}) {
        ours.reset();
        ours.add(rows_of(vectors_, 0, count), {ids_.begin(), ids_.begin() + count});
        ours.save(path_, FileFormat::faiss);
        const auto theirs = read();
        dynamic_cast<faiss::IndexIVFPQ&>(*theirs).nprobe = 4;
        expect_same_neighbors(ours.search(queries_, 10, 4), search(*theirs, queries_, 10));
      }
    }
  }
}

TEST_F(Faiss, ItsIvfPqFilesOpenHere) {
  for (const Metric metric : metrics) {
    for (int bits = 4; bits <= 8; ++bits) {
      FaissIvf theirs(18, 12, 9, bits, metric);
      EXPECT_FALSE(TestIvf::load(written(theirs.index)).facts().is_trained);
      theirs.index.pq.cp.niter = 2;
      theirs.index.nprobe = 4;
      theirs.index.train(600, vectors_[0]);
      faiss::IndexIDMap2 mapped(&theirs.index);
      faiss::Index& outer = bits == 5 ? static_cast<faiss::Index&>(mapped) : theirs.index;
      if (bits == 6) theirs.index.set_direct_map_type(faiss::DirectMap::Hashtable);
      if (bits == 7) theirs.index.make_direct_map();
      const int count = bits == 4 ? 4 : 600;
      outer.add_with_ids(count, vectors_[0], bits == 7 ? nullptr : ids_.data());
      const TestIvf ours = TestIvf::load(written(outer));
      expect_same_neighbors(ours.search(queries_, 10, 4), search(outer, queries_, 10));
    }
  }
}

TEST_F(Faiss, IvfFlatFilesGoBothWays) {
  for (const Metric metric : metrics) {
    for (const int count : {3, 600}) {
      faiss::IndexFlat quantizer(18, faiss_metric(metric));
      faiss::IndexIVFFlat theirs(&quantizer, 18, 12, faiss_metric(metric));
      TestIvfFlat ours = TestIvfFlat::load(written(theirs));
      ours.train(vectors_);
      ours.add(rows_of(vectors_, 0, count), {ids_.begin(), ids_.begin() + count});
      ours.save(path_, FileFormat::faiss);
      const auto opened = read();
      dynamic_cast<faiss::IndexIVFFlat&>(*opened).nprobe = 4;
      expect_same_neighbors(ours.search(queries_, 10, 4), search(*opened, queries_, 10));

      theirs.nprobe = 4;
      theirs.train(600, vectors_[0]);
      faiss::IndexIDMap mapped(&theirs);
      faiss::Index& outer = count == 3 ? static_cast<faiss::Index&>(theirs) : mapped;
      outer.add_with_ids(count, vectors_[0], ids_.data());
      expect_same_neighbors(TestIvfFlat::load(written(outer)).search(queries_, 10, 4),
                            search(outer, queries_, 10));
    }
  }
}

TEST_F(Faiss, OtherIndexesAreRefusedByName) {
  const auto load = [&](const faiss::Index& index) {
    return [this, &index] { TestIvf::load(written(index)); };
  };
  faiss::IndexFlatL2 flat(8);
  faiss::IndexHNSWFlat graph(8, 4);
  faiss::IndexIVFPQ whole(&flat, 8, 2, 2, 8);
  whole.by_residual = false;
  EXPECT_TRUE(fails_with(load(graph), {"type IHNf", "IndexIVFPQ"}));
  EXPECT_TRUE(fails_with(load(faiss::IndexIVFFlatDedup(&flat, 8, 2)), {"type IwFd"}));
  EXPECT_TRUE(
      fails_with(load(faiss::IndexIVFPQ(&graph, 8, 2, 2, 8)), {"coarse quantizer", "IHNf"}));
  EXPECT_TRUE(fails_with(load(faiss::IndexIVFPQ(&flat, 8, 2, 2, 3)), {"bits is 3"}));
  EXPECT_TRUE(fails_with(load(faiss::IndexIVFPQ(&flat, 8, 2, 2, 8, faiss::METRIC_INNER_PRODUCT)),
                         {"another metric"}));
  EXPECT_TRUE(fails_with(load(whole), {"by_residual"}));
}

/// The last 500 vectors are the queries.
void expect_faiss_recall(const Vectors& all, int lists, int subquantizers, int bits,
                         Metric metric) {
  constexpr int probes = 8;
  constexpr int iterations = 10;
  // By inner product a few long vectors win most queries, so recall varies more between seeds.
  const int seeds = random_cases(metric == Metric::inner_product ? 10 : 3);
  const Vectors vectors = rows_of(all, 0, all.count() - 500);
  const Vectors queries = rows_of(all, vectors.count(), all.count());
  TestFlat exact(all.dimensions, {metric});
  exact.add(vectors);
  const Ids truth = exact.search(queries, 10).ids;

  double our_recall = 0;
  double their_recall = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    TestIvf ours(all.dimensions, lists, subquantizers, {bits, metric});
    ours.train(vectors,
               {.codebook_iterations = iterations, .seed = static_cast<std::uint64_t>(seed)});
    ours.add(vectors);
    our_recall += recall(ours.search(queries, 10, probes).ids, truth, 10) / seeds;

    FaissIvf theirs(all.dimensions, lists, subquantizers, bits, metric);
    theirs.index.cp.seed = theirs.index.pq.cp.seed = 100 * seed;
    theirs.index.pq.cp.niter = iterations;
    theirs.index.nprobe = probes;
    theirs.index.train(vectors.count(), vectors[0]);
    theirs.index.add(vectors.count(), vectors[0]);
    their_recall += recall(search(theirs.index, queries, 10).ids, truth, 10) / seeds;
  }
  std::cout << "recall " << our_recall << ", Faiss " << their_recall << '\n';
  EXPECT_GE(our_recall, their_recall - 0.01);
}

TEST(FaissRecall, OnGeneratedVectors) {
  for (const Metric metric : metrics) {
    expect_faiss_recall(clustered(4500, 64, 1, 50), 32, 16, 6, metric);
  }
}

TEST(FaissRecall, OnSift) {
  if (!data_folder()) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  std::ifstream file(*data_folder() / "vectors" / "sift_5k.tsv");
  const Vectors sift{128, {std::istream_iterator<float>(file), {}}};
  ASSERT_EQ(sift.count(), 5000);
  expect_faiss_recall(sift, 32, 16, 8, Metric::squared_l2);
}

}  // namespace
}  // namespace plesio::test
