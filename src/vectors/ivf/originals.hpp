// An exact search among the vectors that an index's codes were made from, for any device.
#pragma once

#include "vectors/ivf/lookup.hpp"

namespace plesio::detail::ivf {

template <class Atomics>
struct MarkIds {
  PLESIO_INLINE void operator()(int64_t number) const {
    const int64_t id = stored.id(stored[number]);
    if (allowed.contains(id)) Atomics::bit_or(words + id / 32, 1U << id % 32);
  }

  Stored stored;
  AllowedIds allowed;
  uint32_t* words;
};

template <class AnyDevice>
void Updates<AnyDevice>::search_originals(const AnyDevice& device, const Search& search,
                                          const Array& vectors) {
  const IvfStore& store = search.store;
  const int64_t rows = vectors.extent[0];
  const int64_t word_count = rows / 32 + 1;
  Allocation memory;
  const auto [ids, words, offsets] =
      allocate_layout(device, {}, "plesio::ids", memory, [&](Carver& carver) {
        return std::tuple{carver.take<int64_t>(rows), carver.take<uint32_t>(word_count),
                          carver.take<int32_t>(store.shape.lists + 1)};
      });
  device.for_each("plesio::count_ids", rows, CountIds{ids, 0});
  device.clear(words, word_count * sizeof(uint32_t));
  device.for_each("plesio::mark_ids", store.contents.size,
                  MarkIds<typename AnyDevice::Atomics>{Stored(device, store, offsets),
                                                       AllowedIds(search.options.allowed), words});

  Scratch scratch(device, search.options.workspace);
  search_vectors(device, scratch, scratch.budget(),
                 VectorSearch{.rows = vectors,
                              .queries = search.queries,
                              .metric = store.shape.metric,
                              .ids = ids,
                              .allowed = detail::array_of(words, {word_count}),
                              .k = search.k,
                              .results = search.results});
  device.wait();
}

}  // namespace plesio::detail::ivf
