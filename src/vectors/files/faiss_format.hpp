// The parts of Faiss's format that reading and writing share; see docs/index-files.md.
#pragma once

#include "vectors/files/images.hpp"

namespace plesio::detail::files::faiss {

inline constexpr uint32_t flat_l2_tag = tag("IxF2");
inline constexpr uint32_t flat_inner_product_tag = tag("IxFI");
inline constexpr uint32_t id_map_tag = tag("IxMp");
inline constexpr uint32_t reversible_id_map_tag = tag("IxM2");
inline constexpr uint32_t ivf_pq_tag = tag("IwPQ");
inline constexpr uint32_t ivf_flat_tag = tag("IwFl");
inline constexpr uint32_t array_lists_tag = tag("ilar");
inline constexpr uint32_t all_sizes_tag = tag("full");
inline constexpr uint32_t sparse_sizes_tag = tag("sprs");

inline constexpr int32_t inner_product_metric = 0;
inline constexpr int32_t l2_metric = 1;

/// What every index begins with, after its tag.
struct Header {
  int64_t dimensions;
  int64_t size;
  bool is_trained;
  Metric metric;
};

}  // namespace plesio::detail::files::faiss
