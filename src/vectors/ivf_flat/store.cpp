#include <utility>

#include "vectors/block_copy.hpp"
#include "vectors/ivf/lists.hpp"
#include "vectors/ivf_flat/ivf_flat.hpp"

namespace plesio::detail {
namespace {

constexpr const char* label = "plesio::ivf_flat_index";

int checked_lists(int64_t dimensions, int64_t lists) {
  ivf::check_lists("plesio::IvfFlatIndex", dimensions, lists);
  return static_cast<int>(lists);
}

}  // namespace

IvfFlatStore::IvfFlatStore(int64_t dimensions, int64_t lists, FlatIndexOptions options)
    : list_count(checked_lists(dimensions, lists)),
      flat(dimensions, std::move(options), /*has_lists=*/true) {}

IvfFlatStore::IvfFlatStore(IvfFlatStore&& other) noexcept
    : list_count(other.list_count),
      flat(std::move(other.flat)),
      training(std::exchange(other.training, {})),
      lists(std::exchange(other.lists, {})) {}

IvfFlatStore& IvfFlatStore::operator=(IvfFlatStore&& other) noexcept {
  list_count = other.list_count;
  flat = std::move(other.flat);
  training = std::exchange(other.training, {});
  lists = std::exchange(other.lists, {});
  return *this;
}

Allocation ivf::allocate_centroids(const Device& device, const IvfFlatStore& store) {
  Allocation made;
  allocate_layout(device, store.flat.options.allocator, label, made, [&](Carver& carver) {
    return carver.take<float>(int64_t{store.list_count} * store.flat.dimensions);
  });
  return made;
}

IvfFlatStore ivf::copy_of(const Device& device, const IvfFlatStore& store) {
  const Allocator& allocator = store.flat.options.allocator;
  IvfFlatStore copy(store.flat.dimensions, store.list_count, store.flat.options);
  copy.training = store.training;
  copy.lists = store.lists;
  copy_block(device, allocator, label, copy.training.memory, copy.training.bytes);
  detach(device, allocator, copy.lists);
  copy.flat = vectors::copy_of(device, store.flat);
  return copy;
}

}  // namespace plesio::detail
