#include "indexes.hpp"

#include <plesio/ivf_flat_index.hpp>
#include <plesio/ivf_pq_index.hpp>
#include <plesio/kmeans.hpp>

#include "support/runtime.hpp"
#include "vectors/arguments.hpp"

namespace plesio::test {
namespace {

template <class View>
Vectors to_vectors(const View& view) {
  return {static_cast<int>(view.extent(View::rank - 1)), to_vector(view)};
}

template <class Index>
void train_on(Index& index, const Vectors& vectors, const TrainOptions& options,
              Placement placement) {
  with_arguments(vectors, {}, placement,
                 [&](const auto& given) { index.train(Space(), given.rows, options); });
}

template <class Index>
void add_to(Index& index, const Vectors& vectors, const Ids& ids, const AddOptions& options,
            Placement placement) {
  with_arguments(vectors, ids, placement, [&](const auto& given) {
    ids.empty() ? index.add(Space(), given.rows, options)
                : index.add(Space(), given.rows, given.ids, options);
  });
}

}  // namespace

Placed::Placed(const Vectors& vectors, Placement placement) {
  with_arguments(vectors, {}, placement, [&](const auto& given) {
    memory = std::make_shared<std::decay_t<decltype(given)>>(given);
    array = given.rows;
  });
}

Placed::Placed(const Vectors& codewords, int books, Placement placement)
    : Placed(codewords, placement) {
  const detail::Array rows = array;
  array.rank = 3;
  for (int axis = 0; axis < 2; ++axis) {
    array.extent[axis + 1] = rows.extent[axis];
    array.stride[axis + 1] = rows.stride[axis];
  }
  array.extent[0] = books;
  array.extent[1] /= books;
  array.stride[0] *= array.extent[1];
}

Placed::Placed(const std::vector<bool>& bits) {
  std::vector<std::uint64_t> words(bits.size() / 64 + 1);
  for (std::size_t i = 0; i < bits.size(); ++i) words[i / 64] |= std::uint64_t{bits[i]} << i % 64;
  const auto view = to_view<std::uint64_t*>(words, words.size());
  memory = std::make_shared<RowMajor<std::uint64_t*>>(view);
  array = view;
}

FoundClusters run_kmeans(const Vectors& vectors, std::int64_t k, const KMeansOptions& options,
                         Placement placement) {
  return with_arguments(vectors, {}, placement, [&](const auto& given) {
    const auto found = kmeans(Space(), given.rows, k, options);
    return FoundClusters{to_vectors(found.centroids), to_vector_of<std::int64_t>(found.labels)};
  });
}

struct TestIvf::Index : IvfPqIndex<Memory> {};

TestIvf::TestIvf(std::int64_t dimensions, std::int64_t lists, std::int64_t subquantizers,
                 const IvfPqIndexOptions& options)
    : index_(new Index{IvfPqIndex<Memory>(Space(), dimensions, lists, subquantizers, options)}) {}

TestIvf TestIvf::load(const Path& path, const LoadOptions& options) {
  TestIvf loaded;
  loaded.index_.reset(new Index{IvfPqIndex<Memory>::load(Space(), path, options)});
  return loaded;
}

IvfFacts TestIvf::facts() const {
  const Index& i = *index_;
  return {i.size(),      i.dimensions(), i.lists(),      i.subquantizers(),
          i.bits(),      i.metric(),     i.is_trained(), i.has_precomputed_terms(),
          i.list_sizes()};
}

std::size_t TestIvf::bytes() const {
  return index_->bytes();
}

Vectors TestIvf::centroids() const {
  return to_vectors(index_->centroids(Space()));
}

Vectors TestIvf::codewords() const {
  return to_vectors(index_->codebooks(Space()));
}

void TestIvf::train(const Vectors& vectors, const TrainOptions& options, Placement placement) {
  train_on(*index_, vectors, options, placement);
}

void TestIvf::add(const Vectors& vectors, const Ids& ids, const AddOptions& options,
                  Placement placement) {
  add_to(*index_, vectors, ids, options, placement);
}

std::int64_t TestIvf::remove(const Ids& ids, const UpdateOptions& options, Placement placement) {
  return with_arguments({1, {}}, ids, {placement.on_host}, [&](const auto& given) {
    return index_->remove(Space(), given.ids, options);
  });
}

void TestIvf::reset() {
  index_->reset();
}

Vectors TestIvf::reconstruct(const Ids& ids, const UpdateOptions& options) const {
  return to_vectors(index_->reconstruct(Space(), to_view<std::int64_t*>(ids, ids.size()), options));
}

Answer TestIvf::search(const Vectors& queries, std::int64_t k, std::int64_t probes,
                       const IvfPqSearchOptions& options, Placement placement) const {
  return with_arguments(queries, {}, placement, [&](const auto& given) {
    return answer_of(index_->search(Space(), given.rows, k, probes, options), index_->metric());
  });
}

std::optional<std::int64_t> TestIvf::probes_for(const Vectors& queries, int k, double recall,
                                                const Vectors* vectors,
                                                const IvfPqSearchOptions& options,
                                                Placement placement) const {
  const Arguments<Memory> sample(queries, {}, false);
  if (vectors == nullptr) return index_->probes_for(Space(), sample.rows, k, recall, options);
  return with_arguments(*vectors, {}, placement, [&](const auto& given) {
    return index_->probes_for(Space(), sample.rows, k, recall, given.rows, options);
  });
}

void TestIvf::save(const Path& path, FileFormat format) const {
  index_->save(Space(), path, {.format = format});
}

testing::AssertionResult TestIvf::always_finds(const Answer& expected, const Vectors& queries,
                                               int k, int probes, IvfPqSearchOptions options,
                                               Placement placement) const {
  for (const Backend backend : backends()) {
    options.backend = backend;
    for (const Method method : {Method::brute_force, Method::gemm}) {
      if (method == Method::gemm && backend != Backend::native) continue;
      options.method = method;
      auto result = same(search(queries, k, probes, options, placement), expected);
      if (!result) return result << " on " << to_string(backend) << " by " << to_string(method);
    }
  }
  return testing::AssertionSuccess();
}

void build_serially(const Vectors& vectors, int lists, int subquantizers,
                    const IvfPqIndexOptions& options, const TrainOptions& training,
                    const Path& path) {
#if defined(KOKKOS_ENABLE_SERIAL)
  const Kokkos::Serial exec;
#else
  const HostSpace exec;
#endif
  const Arguments<Kokkos::HostSpace> given(vectors, {}, false);
  IvfPqIndex index(exec, vectors.dimensions, lists, subquantizers, options);
  index.train(exec, given.rows, training);
  index.add(exec, given.rows);
  index.save(exec, path);
}

struct TestIvfFlat::Index : IvfFlatIndex<Memory> {};

TestIvfFlat::TestIvfFlat(std::int64_t dimensions, std::int64_t lists,
                         const FlatIndexOptions& options)
    : index_(new Index{IvfFlatIndex<Memory>(Space(), dimensions, lists, options)}) {}

TestIvfFlat TestIvfFlat::load(const Path& path, const LoadOptions& options) {
  TestIvfFlat loaded;
  loaded.index_.reset(new Index{IvfFlatIndex<Memory>::load(Space(), path, options)});
  return loaded;
}

FlatIndexOptions TestIvfFlat::options() const {
  return {index_->metric(), index_->storage()};
}

Ids TestIvfFlat::list_sizes() const {
  return index_->list_sizes();
}

Vectors TestIvfFlat::centroids() const {
  return to_vectors(index_->centroids(Space()));
}

void TestIvfFlat::train(const Vectors& vectors, const TrainOptions& options, Placement placement) {
  train_on(*index_, vectors, options, placement);
}

void TestIvfFlat::add(const Vectors& vectors, const Ids& ids, const AddOptions& options,
                      Placement placement) {
  add_to(*index_, vectors, ids, options, placement);
}

std::int64_t TestIvfFlat::remove(const Ids& ids) {
  return index_->remove(Space(), to_view<std::int64_t*>(ids, ids.size()));
}

void TestIvfFlat::reset() {
  index_->reset();
}

Vectors TestIvfFlat::reconstruct(const Ids& ids) const {
  return to_vectors(index_->reconstruct(Space(), to_view<std::int64_t*>(ids, ids.size())));
}

Answer TestIvfFlat::search(const Vectors& queries, std::int64_t k, std::int64_t probes,
                           const VectorSearchOptions& options, Placement placement) const {
  return with_arguments(queries, {}, placement, [&](const auto& given) {
    return answer_of(index_->search(Space(), given.rows, k, probes, options), index_->metric());
  });
}

Answer TestIvfFlat::range_search(const Vectors& queries, double bound, std::int64_t probes,
                                 const VectorSearchOptions& options) const {
  const Arguments<Memory> given(queries, {}, false);
  return answer_of(index_->range_search(Space(), given.rows, bound, probes, options),
                   index_->metric());
}

std::int64_t TestIvfFlat::probes_for(const Vectors& queries, int k, double recall,
                                     const VectorSearchOptions& options) const {
  const Arguments<Memory> given(queries, {}, false);
  return index_->probes_for(Space(), given.rows, k, recall, options).value_or(-1);
}

void TestIvfFlat::save(const Path& path, FileFormat format) const {
  index_->save(Space(), path, {.format = format});
}

Allocator counted_allocator(int* left) {
  return [left](std::size_t bytes, const char* label) {
    if (*left == 0) return std::shared_ptr<void>();
    --*left;
    return std::shared_ptr<void>(Kokkos::kokkos_malloc<Memory>(label, bytes),
                                 Kokkos::kokkos_free<Memory>);
  };
}

}  // namespace plesio::test
