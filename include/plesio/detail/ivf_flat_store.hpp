// What an IvfFlatIndex owns, as plain data. It needs no Kokkos header.
#pragma once

#include <cstddef>
#include <cstdint>

#include <plesio/detail/flat_store.hpp>
#include <plesio/detail/ivf_lists.hpp>

namespace plesio::detail {

/// A flat index, and lists of its rows.
struct IvfFlatStore {
  /// Throws Error unless there is such an index.
  IvfFlatStore(std::int64_t dimensions, std::int64_t lists, FlatIndexOptions options);

  IvfFlatStore(const IvfFlatStore&) = delete;
  IvfFlatStore& operator=(const IvfFlatStore&) = delete;
  /// Moving leaves an untrained index of the same shape.
  IvfFlatStore(IvfFlatStore&& other) noexcept;
  IvfFlatStore& operator=(IvfFlatStore&& other) noexcept;
  ~IvfFlatStore() = default;

  bool is_trained() const { return training.memory != nullptr; }
  /// [list][component]
  float* centroids() const { return static_cast<float*>(training.memory.get()); }

  std::size_t bytes() const {
    return training.bytes + flat.contents.arrays.bytes + lists.index.bytes;
  }

  void remove_all() {
    flat.contents = {};
    lists = {};
  }

  int list_count;
  FlatStore flat;
  Allocation training;
  IvfLists lists;
};

}  // namespace plesio::detail
