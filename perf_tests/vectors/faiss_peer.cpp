#include <faiss/IndexFlat.h>
#include <omp.h>

#include <vector>

#include "vectors/peers.hpp"

namespace plesio::perf {

Measurement measure_faiss(const float* vectors, std::int64_t count, const float* queries,
                          std::int64_t query_count, int dimensions, int k, int threads) {
  omp_set_num_threads(threads);
  faiss::IndexFlatL2 index(dimensions);
  index.add(count, vectors);
  std::vector<float> distances(query_count * k);
  std::vector<std::int64_t> ids(query_count * k);
  const auto search = [&] { index.search(query_count, queries, k, distances.data(), ids.data()); };
  search();
  return {median_milliseconds(search, 3)};
}

}  // namespace plesio::perf
