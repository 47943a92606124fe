// A FlatIndex on the default execution space, for tests that include no Kokkos header.
#pragma once

#include <filesystem>
#include <memory>

#include <plesio/index_files.hpp>
#include "vectors/reference.hpp"

namespace plesio::test {

using Path = std::filesystem::path;

/// Where the caller's arrays are.
struct Placement {
  bool on_host = false;
  bool column_major = false;
};

/// How a call is made.
struct Way {
  Placement placement() const { return {from_host, column_major}; }

  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Workspace* workspace = nullptr;
  bool from_host = false;  // Where the caller's vectors, queries and ids are.
  bool column_major = false;
  const std::vector<bool>* allowed = nullptr;
  Plan* plan = nullptr;
};

/// Whether `search(way)` gives `expected` on every back end and by every method.
testing::AssertionResult on_every_path(const Answer& expected, Way way,
                                       const std::function<Answer(const Way&)>& search);

class TestFlat {
 public:
  explicit TestFlat(std::int64_t dimensions, const FlatIndexOptions& options = {});
  static TestFlat load(const Path& path, const LoadOptions& options = {});

  FlatIndexOptions options() const;
  std::int64_t size() const;
  std::size_t bytes() const;

  void add(const Vectors& vectors, const Ids& ids = {}, const Way& way = {});
  std::int64_t remove(const Ids& ids, const Way& way = {});
  void reset();

  std::vector<float> reconstruct(const Ids& ids, const Way& way = {}) const;
  Answer search(const Vectors& queries, std::int64_t k, const Way& way = {}) const;
  Answer range_search(const Vectors& queries, double bound, const Way& way = {}) const;
  void save(const Path& path, FileFormat format = FileFormat::plesio) const;

  /// Whether every back end and method gives `expected`.
  testing::AssertionResult always_finds(const Answer& expected, const Vectors& queries, int k,
                                        Way way = {}) const;
  testing::AssertionResult always_matches(const Answer& expected, const Vectors& queries,
                                          float bound, Way way = {}) const;

 private:
  TestFlat() = default;

  struct Index;
  std::shared_ptr<Index> index_;
};

/// Allocates for the default execution space, unless that would be more than `*most` bytes.
Allocator limited_allocator(const std::size_t* most);

}  // namespace plesio::test
