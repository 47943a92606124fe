#include "ivf/faiss_peer.hpp"

#include <faiss/IndexIVFPQ.h>
#include <faiss/index_io.h>
#include <omp.h>

#include <memory>
#include <vector>

namespace plesio::perf {

std::function<void()> faiss_search(const std::filesystem::path& index_file, const float* queries,
                                   std::int64_t query_count, int k, int probes, int threads,
                                   std::int64_t* ids) {
  omp_set_num_threads(threads);
  const std::shared_ptr<faiss::Index> index(faiss::read_index(index_file.c_str()));
  dynamic_cast<faiss::IndexIVFPQ&>(*index).nprobe = probes;
  return [=, distances = std::vector<float>(query_count * k)]() mutable {
    index->search(query_count, queries, k, distances.data(), ids);
  };
}

}  // namespace plesio::perf
