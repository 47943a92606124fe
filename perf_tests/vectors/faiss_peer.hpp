#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace plesio::perf {

/// Searches packed queries, and writes k ids for each.
using FaissSearch = std::function<void(const float* queries, std::int64_t count, std::int64_t k,
                                       std::int64_t* ids)>;

/// An IndexFlatL2 of packed vectors.
FaissSearch faiss_flat(const float* vectors, std::int64_t count, int dimensions, int threads);

/// The IndexIVFPQ or IndexIVFFlat in a file.
FaissSearch faiss_ivf(const std::filesystem::path& file, std::int64_t probes, int threads);

}  // namespace plesio::perf
