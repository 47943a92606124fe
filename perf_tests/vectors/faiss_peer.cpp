#include "vectors/faiss_peer.hpp"

#include <faiss/IndexFlat.h>
#include <faiss/IndexIVF.h>
#include <faiss/index_io.h>
#include <omp.h>

#include <memory>
#include <vector>

namespace plesio::perf {
namespace {

FaissSearch search_of(const std::shared_ptr<faiss::Index>& index, int threads) {
  omp_set_num_threads(threads);
  return [index, distances = std::vector<float>()](const float* queries, std::int64_t count,
                                                   std::int64_t k, std::int64_t* ids) mutable {
    distances.resize(count * k);
    index->search(count, queries, k, distances.data(), ids);
  };
}

}  // namespace

FaissSearch faiss_flat(const float* vectors, std::int64_t count, int dimensions, int threads) {
  const auto index = std::make_shared<faiss::IndexFlatL2>(dimensions);
  index->add(count, vectors);
  return search_of(index, threads);
}

FaissSearch faiss_ivf(const std::filesystem::path& file, std::int64_t probes, int threads) {
  const std::shared_ptr<faiss::Index> index(faiss::read_index(file.c_str()));
  dynamic_cast<faiss::IndexIVF&>(*index).nprobe = probes;
  return search_of(index, threads);
}

}  // namespace plesio::perf
