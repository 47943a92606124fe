#include "test_flat.hpp"

#include <plesio/flat_index.hpp>

#include "support/runtime.hpp"
#include "vectors/arguments.hpp"

namespace plesio::test {
namespace {

struct SearchOptions : VectorSearchOptions {
  explicit SearchOptions(const Way& way)
      : VectorSearchOptions{{}, way.backend, way.method, way.workspace, way.plan} {
    if (way.allowed == nullptr) return;
    std::vector<std::uint32_t> bits((way.allowed->size() + 31) / 32);
    for (std::size_t id = 0; id < way.allowed->size(); ++id) {
      bits[id / 32] |= static_cast<std::uint32_t>((*way.allowed)[id]) << id % 32;
    }
    words = to_view<std::uint32_t*>(bits, bits.size());
    allowed = words;
  }

  RowMajor<std::uint32_t*> words;
};

}  // namespace

testing::AssertionResult on_every_path(const Answer& expected, Way way,
                                       const std::function<Answer(const Way&)>& search) {
  for (const Backend backend : backends()) {
    for (const Method method : {Method::brute_force, Method::gemm}) {
      way.backend = backend;
      way.method = method;
      if (auto result = same(search(way), expected); !result) {
        return result << " (" << to_string(backend) << ", " << to_string(method) << ")";
      }
    }
  }
  return testing::AssertionSuccess();
}

struct TestFlat::Index : FlatIndex<Memory> {};

TestFlat::TestFlat(std::int64_t dimensions, const FlatIndexOptions& options)
    : index_(new Index{FlatIndex<Memory>(Space(), dimensions, options)}) {}

TestFlat TestFlat::load(const Path& path, const LoadOptions& options) {
  TestFlat loaded;
  loaded.index_.reset(new Index{FlatIndex<Memory>::load(Space(), path, options)});
  return loaded;
}

FlatIndexOptions TestFlat::options() const {
  return {index_->metric(), index_->storage()};
}

std::int64_t TestFlat::size() const {
  return index_->size();
}

std::size_t TestFlat::bytes() const {
  return index_->bytes();
}

void TestFlat::add(const Vectors& vectors, const Ids& ids, const Way& way) {
  with_arguments(vectors, ids, way.placement(), [&](const auto& placed) {
    const AddOptions options{.backend = way.backend, .workspace = way.workspace};
    if (ids.empty()) return index_->add(Space(), placed.rows, options);
    return index_->add(Space(), placed.rows, placed.ids, options);
  });
}

std::int64_t TestFlat::remove(const Ids& ids, const Way& way) {
  return with_arguments({1, {}}, ids, way.placement(), [&](const auto& placed) {
    return index_->remove(Space(), placed.ids, {way.backend, way.workspace});
  });
}

void TestFlat::reset() {
  index_->reset();
}

std::vector<float> TestFlat::reconstruct(const Ids& ids, const Way& way) const {
  return with_arguments({1, {}}, ids, way.placement(), [&](const auto& placed) {
    return to_vector(index_->reconstruct(Space(), placed.ids, {way.backend, way.workspace}));
  });
}

Answer TestFlat::search(const Vectors& queries, std::int64_t k, const Way& way) const {
  const SearchOptions options(way);
  return with_arguments(queries, {}, way.placement(), [&](const auto& placed) {
    const auto found = index_->search(Space(), placed.rows, k, options);
    return answer_of(found, index_->metric());
  });
}

Answer TestFlat::range_search(const Vectors& queries, double bound, const Way& way) const {
  const SearchOptions options(way);
  return with_arguments(queries, {}, way.placement(), [&](const auto& placed) {
    const auto found = index_->range_search(Space(), placed.rows, bound, options);
    return answer_of(found, index_->metric());
  });
}

void TestFlat::save(const Path& path, FileFormat format) const {
  index_->save(Space(), path, {.format = format});
}

testing::AssertionResult TestFlat::always_finds(const Answer& expected, const Vectors& queries,
                                                int k, Way way) const {
  return on_every_path(expected, way, [&](const Way& path) { return search(queries, k, path); });
}

testing::AssertionResult TestFlat::always_matches(const Answer& expected, const Vectors& queries,
                                                  float bound, Way way) const {
  return on_every_path(expected, way,
                       [&](const Way& path) { return range_search(queries, bound, path); });
}

Allocator limited_allocator(const std::size_t* most) {
  return [most](std::size_t bytes, const char* label) -> std::shared_ptr<void> {
    if (bytes > *most) return nullptr;
    return {Kokkos::kokkos_malloc<Memory>(label, bytes), Kokkos::kokkos_free<Memory>};
  };
}

}  // namespace plesio::test
