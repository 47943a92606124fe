#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace plesio::perf {

/// Opens an IVF-PQ file in Faiss, and returns a call that searches packed queries and fills `ids`.
std::function<void()> faiss_search(const std::filesystem::path& index_file, const float* queries,
                                   std::int64_t query_count, int k, int probes, int threads,
                                   std::int64_t* ids);

}  // namespace plesio::perf
