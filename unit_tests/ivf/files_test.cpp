#include <cstring>

#include <plesio/error.hpp>
#include "folder.hpp"
#include "model.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

constexpr FileFormat formats[] = {FileFormat::plesio, FileFormat::faiss};

/// The committed files that every later version must read. Beside a copied test, if it has them.
Path stored(const std::string& name) {
  return Path(std::filesystem::exists(PLESIO_STORED_FILES) ? PLESIO_STORED_FILES : "stored") / name;
}

class IndexFiles : public testing::Test {
 protected:
  void load(const std::string& bytes) const {
    write_bytes(path_, bytes);
    if (index_kind(path_) == IndexKind::flat) {
      TestFlat::load(path_);
    } else if (index_kind(path_) == IndexKind::ivf_flat) {
      TestIvfFlat::load(path_);
    } else {
      TestIvf::load(path_);
    }
  }

  /// Loads a stored file with `value` written at `offset`, under a checksum that is right.
  template <class T>
  std::function<void()> changed(const std::string& name, std::size_t offset, T value) const {
    std::string bytes = bytes_of(stored(name));
    std::memcpy(&bytes[offset], &value, sizeof value);
    if (name.ends_with(".plesio")) {
      std::uint32_t crc = ~0U;
      for (std::size_t bit = 0; bit < 8 * (bytes.size() - 4); ++bit) {
        crc = crc >> 1 ^ (((crc ^ bytes[bit / 8] >> bit % 8) & 1) != 0 ? 0xedb88320 : 0);
      }
      crc = ~crc;
      std::memcpy(&bytes[bytes.size() - 4], &crc, 4);
    }
    return [this, bytes] { load(bytes); };
  }

  Folder folder_;
  Path path_ = folder_ / "index";
  Path other_ = folder_ / "other";
};

TEST_F(IndexFiles, EveryFlatIndexComesBack) {
  const Vectors vectors = clustered(90, 7);
  for (const Metric metric : all_metrics) {
    for (const Storage storage : {Storage::float32, Storage::float16}) {
      TestFlat index(7, {metric, storage});
      const std::function<void()> changes[] = {
          [] {}, [&] { index.add(vectors); }, [&] { index.remove({89}); },
          [&] {
            index.add(rows_of(vectors, 0, 3), {5, 1LL << 50, 5});
          }};
      for (const auto& change : changes) {
        change();
        if (metric != Metric::cosine) {
          index.save(path_, FileFormat::faiss);
          EXPECT_TRUE(same(TestFlat::load(path_).search(vectors, 99), index.search(vectors, 99)));
        }
        index.save(path_);
        for (const Backend backend : backends()) {
          const TestFlat loaded = TestFlat::load(path_, {.backend = backend});
          EXPECT_EQ(loaded.options().storage, storage);
          EXPECT_TRUE(same(loaded.search(vectors, 99), index.search(vectors, 99)));
          loaded.save(other_);
          EXPECT_TRUE(bytes_of(path_) == bytes_of(other_));
        }
      }
    }
  }
}

TEST_F(IndexFiles, EveryIvfPqIndexComesBack) {
  const Vectors vectors = clustered(1500, 12);
  const Vectors queries = rows_of(vectors, 0, 5);
  for (int bits = 4; bits <= 8; ++bits) {
    TestIvf index(12, 9, bits == 5 ? 3 : 12,
                  {bits, bits == 6 ? Metric::inner_product : Metric::squared_l2});
    const std::function<void()> changes[] = {[] {}, [&] { index.train(vectors, brief_training()); },
                                             [&] {
                                               index.add(rows_of(vectors, 0, 2), {1LL << 40, 7});
                                             },
                                             [&] { index.add(vectors); }};
    for (const auto& change : changes) {
      change();
      for (const FileFormat format : formats) {
        index.save(path_, format);
        Workspace workspace;
        workspace.set_cap(on_device() ? 200'000 : 50'000);
        const TestIvf loaded =
            TestIvf::load(path_, {{}, backends()[bits % backends().size()], &workspace});
        EXPECT_EQ(loaded.facts(), index.facts());
        loaded.save(other_, format);
        EXPECT_TRUE(bytes_of(path_) == bytes_of(other_));
        if (!index.facts().is_trained) continue;
        EXPECT_TRUE(loaded.always_finds(index.search(queries, 50, 4), queries, 50, 4));
      }
    }
  }
}

TEST_F(IndexFiles, EveryIvfFlatIndexComesBack) {
  const Vectors vectors = clustered(90, 7);
  for (const Metric metric : all_metrics) {
    for (const Storage storage : {Storage::float32, Storage::float16}) {
      TestIvfFlat index(7, 5, {metric, storage});
      index.save(path_);
      index = TestIvfFlat::load(path_);
      index.train(vectors);
      for (int step = 0; step < 3; ++step) {
        const Answer expected = index.search(vectors, 30, 2);
        if (metric != Metric::cosine) {
          index.save(path_, FileFormat::faiss);
          EXPECT_TRUE(same(TestIvfFlat::load(path_).search(vectors, 30, 2), expected));
        }
        index.save(path_);
        for (const Backend backend : backends()) {
          const TestIvfFlat loaded = TestIvfFlat::load(path_, {.backend = backend});
          EXPECT_TRUE(same(loaded.search(vectors, 30, 2), expected));
          loaded.save(other_);
          EXPECT_TRUE(bytes_of(path_) == bytes_of(other_));
        }
        EXPECT_EQ(TestIvfFlat::load(path_).options().storage, storage);
        index.add(vectors);
        index.remove({89, 100});
      }
    }
  }
  EXPECT_TRUE(fails_with(
      [&] { TestIvfFlat(7, 5, {Metric::cosine}).save(path_, FileFormat::faiss); }, {"no cosine"}));
}

TEST_F(IndexFiles, TheNextIdAndTheChoiceOfTermsAreKept) {
  const Vectors vectors = clustered(40, 4);
  TestIvf index = filled_index(vectors, 2, 2, {4, Metric::squared_l2, PrecomputedTerms::always});
  index.remove(ids_below(40));
  index.save(path_);
  TestIvf loaded = TestIvf::load(path_);
  loaded.add(rows_of(vectors, 0, 1));
  EXPECT_TRUE(loaded.facts().has_terms);
  EXPECT_EQ(loaded.search(rows_of(vectors, 0, 1), 1, 2).ids, Ids{40});
}

// stored/README.md says what they hold.
TEST_F(IndexFiles, StoredFilesStayReadable) {
  const Vectors query{2, {1, 0}};
  for (const char* name : {"flat_v1.plesio", "flat_half_v1.plesio", "flat.faiss"}) {
    EXPECT_TRUE(same(TestFlat::load(stored(name)).search(query, 3), {{7, 30, 5}, {1, 4, 20}, {3}}));
  }
  for (const char* name : {"ivf_pq_v1.plesio", "ivf_pq.faiss"}) {
    const TestIvf index = TestIvf::load(stored(name));
    EXPECT_EQ(index.reconstruct({5, 7, 30}).values, (std::vector<float>{131, 60, 0, 0, 1, -2}));
    EXPECT_TRUE(index.always_finds({{7, 30, 5}, {1, 4, 20500}, {3}}, query, 3, 2));
  }
  for (const std::string name :
       {"ivf_flat_v1.plesio", "ivf_flat_half_v1.plesio", "ivf_flat.faiss"}) {
    const TestIvfFlat index = TestIvfFlat::load(stored(name));
    EXPECT_EQ(index.list_sizes(), (Ids{2, 0, 1}));
    EXPECT_TRUE(same(index.search(query, 3, 1), {{7, 30, -1}, {1, 4, infinite}, {2}}));
    EXPECT_TRUE(same(index.search(query, 3, 2), {{7, 30, 5}, {1, 4, 20}, {3}}));
    index.save(path_, name.ends_with(".faiss") ? FileFormat::faiss : FileFormat::plesio);
    EXPECT_EQ(bytes_of(path_), bytes_of(stored(name)));
  }
  TestIvf::load(stored("ivf_pq_v1.plesio")).save(path_);
  EXPECT_EQ(bytes_of(path_), bytes_of(stored("ivf_pq_v1.plesio")));
}

TEST_F(IndexFiles, EveryTruncationIsRefused) {
  for (const char* name : {"flat_v1.plesio", "ivf_pq_v1.plesio", "ivf_flat_v1.plesio", "flat.faiss",
                           "ivf_pq.faiss", "ivf_flat.faiss"}) {
    const std::string bytes = bytes_of(stored(name));
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_TRUE(fails_with([&] { load(bytes.substr(0, size)); }, {path_.string(), "truncated"}));
    }
    EXPECT_TRUE(fails_with([&] { load(bytes + 'x'); }, {"the index ends at byte"}));
  }
}

TEST_F(IndexFiles, EveryDamagedByteIsRefusedOrHarmless) {
  for (const std::string name : {"flat_half_v1.plesio", "ivf_pq_v1.plesio", "ivf_flat_v1.plesio",
                                 "flat.faiss", "ivf_pq.faiss", "ivf_flat.faiss"}) {
    const std::string bytes = bytes_of(stored(name));
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      std::string damaged = bytes;
      damaged[i] = static_cast<char>(damaged[i] ^ (i % 3 == 0 ? 0x01 : i % 3 == 1 ? 0x40 : 0xff));
      try {
        load(damaged);
        EXPECT_TRUE(name.ends_with(".faiss")) << "byte " << i << " of " << name;
      } catch (const Error& error) {
        EXPECT_EQ(std::strstr(error.what(), "out of memory"), nullptr) << error.what();
      }
    }
  }
}

TEST_F(IndexFiles, RefusalsNameTheCause) {
  const std::string ivf = "ivf_pq_v1.plesio";
  EXPECT_NO_THROW(changed(ivf, 8, 1)());
  EXPECT_TRUE(fails_with(changed(ivf, 8, 2), {"version 2"}));
  EXPECT_TRUE(fails_with(changed(ivf, 16, 9), {"metric is 9"}));
  EXPECT_TRUE(fails_with(changed(ivf, 24, 2'000'000'000LL), {"truncated", "the ids"}));
  EXPECT_TRUE(fails_with(changed(ivf, 32, 29LL), {"the id 30", "largest as 29"}));
  EXPECT_TRUE(fails_with(changed(ivf, 40, 1 << 24), {"truncated", "the centroids"}));
  EXPECT_TRUE(fails_with(changed(ivf, 48, 12), {"bits is 12"}));
  EXPECT_TRUE(fails_with(changed(ivf, 64, -1LL), {"the id -1"}));
  EXPECT_TRUE(fails_with(changed(ivf, 96, not_a_float), {"centroid 1 has a NaN"}));
  EXPECT_TRUE(fails_with(changed(ivf, 96, 1e30F), {"centroid 1 is longer"}));
  EXPECT_TRUE(fails_with(changed(ivf, 360, 1), {"3 vectors but its lists hold 2"}));
  EXPECT_TRUE(fails_with(changed("flat_v1.plesio", 80, infinite), {"vector 1 has a NaN"}));
  EXPECT_TRUE(
      fails_with(changed("ivf_flat_v1.plesio", 128, 3), {"3 lists but a vector in list 3"}));
  EXPECT_TRUE(fails_with(changed("ivf_flat_v1.plesio", 100, 0), {"3 vectors but is not trained"}));
  EXPECT_TRUE(
      fails_with([&] { TestIvf::load(stored("ivf_flat.faiss")); }, {"use IvfFlatIndex::load"}));

  EXPECT_TRUE(
      fails_with([&] { load(bytes_of(stored(ivf)).replace(100, 1, 1, 'x')); }, {"checksum"}));
  EXPECT_TRUE(fails_with([&] { load("x,y,z\n1,2,3\n"); }, {"not an index file"}));
  EXPECT_TRUE(fails_with([&] { TestFlat::load(stored(ivf)); }, {"use IvfPqIndex::load"}));
  EXPECT_TRUE(fails_with([&] { TestIvf::load(stored("flat.faiss")); }, {"use FlatIndex::load"}));
  EXPECT_TRUE(fails_with([&] { TestIvf::load(other_); }, {"load: ", "other: cannot open"}));
  EXPECT_TRUE(fails_with([&] { TestIvf::load(folder_ / "."); }, {"not a regular file"}));
}

TEST_F(IndexFiles, AFailedSaveLeavesTheOldFile) {
  TestFlat index(2, {.metric = Metric::cosine});
  write_bytes(path_, "old");
  EXPECT_TRUE(fails_with([&] { index.save(path_, FileFormat::faiss); }, {"Faiss has no cosine"}));
  EXPECT_TRUE(
      fails_with([&] { index.save(other_ / "index"); }, {"FlatIndex::save", "cannot write"}));
  EXPECT_EQ(bytes_of(path_), "old");
  EXPECT_EQ(folder_.entries(), 1);
}

}  // namespace
}  // namespace plesio::test
