#include <plesio/detail/flat_store.hpp>

#include <utility>

#include "runtime/errors.hpp"
#include "vectors/block_copy.hpp"
#include "vectors/flat.hpp"

namespace plesio::detail {

FlatStore::FlatStore(int64_t dimensions, FlatIndexOptions options, bool has_lists)
    : dimensions(static_cast<int>(dimensions)), options(std::move(options)), has_lists(has_lists) {
  constexpr int64_t most_dimensions = 1 << 28;
  if (dimensions < 1 || dimensions > most_dimensions) {
    fail("plesio::FlatIndex", "dimensions is ", dimensions, "; it must be from 1 to ",
         most_dimensions);
  }
}

FlatStore::FlatStore(FlatStore&& other) noexcept
    : dimensions(other.dimensions),
      options(std::move(other.options)),
      has_lists(other.has_lists),
      contents(std::exchange(other.contents, {})) {}

FlatStore& FlatStore::operator=(FlatStore&& other) noexcept {
  dimensions = other.dimensions;
  has_lists = other.has_lists;
  contents = std::exchange(other.contents, {});
  std::swap(options, other.options);
  return *this;
}

}  // namespace plesio::detail

namespace plesio::detail::vectors {
namespace {

constexpr const char* label = "plesio::flat_index";

size_t row_bytes(const FlatStore& store) {
  return store.dimensions *
         (store.options.storage == Storage::float16 ? sizeof(Half) : sizeof(float));
}

int kept_width(const FlatStore& store) {
  return store.options.storage == Storage::float32 ? half_sketch_width(store.dimensions) : 0;
}

}  // namespace

FlatArrays allocate_arrays(const Device& device, const FlatStore& store, int64_t capacity) {
  if (capacity == 0) return {};
  // Half storage is chosen to save memory, so its sketch is made anew by each search.
  const bool keeps_biases = device.traits().backend == Backend::native &&
                            (store.options.storage == Storage::float32 || store.has_lists) &&
                            store.dimensions <= most_sketched_dimensions;
  const auto layout = [&](Carver& carver) {
    FlatArrays arrays{.capacity = capacity};
    arrays.values = carver.take<std::byte>(capacity * static_cast<int64_t>(row_bytes(store)));
    arrays.ids = carver.take<int64_t>(capacity);
    arrays.squared_norms =
        carver.take<float>(store.options.metric == Metric::cosine ? capacity : 0);
    arrays.lists = carver.take<int32_t>(store.has_lists ? capacity : 0);
    if (keeps_biases) {
      arrays.frame = carver.take<float>(store.dimensions + 1);
      arrays.sketch = carver.take<Half>(capacity * kept_width(store));
      arrays.upper_biases = carver.take<float>(capacity);
      arrays.lower_biases = carver.take<float>(capacity);
    }
    return arrays;
  };

  const size_t bytes = measure(layout);
  auto memory = device.allocate(store.options.allocator, bytes, label);
  Carver carver(memory.get());
  FlatArrays arrays = layout(carver);
  arrays.memory = std::move(memory);
  arrays.bytes = bytes;
  return arrays;
}

FlatContents with_room_for(const Device& device, const FlatStore& store, int64_t size) {
  const FlatContents& old = store.contents;
  if (size <= old.arrays.capacity) return old;

  // Growing by half keeps many small additions linear, but the spare room is not worth an error.
  FlatContents grown = old;
  const int64_t roomy = clamp(old.size + old.size / 2, size, max_rows);
  try {
    grown.arrays = allocate_arrays(device, store, roomy);
  } catch (const Error&) {
    if (roomy == size) throw;
    grown.arrays = allocate_arrays(device, store, size);
  }
  grown.sketched = 0;  // The frame is fitted again, to follow the data.
  device.copy(grown.arrays.values, old.arrays.values, old.size * row_bytes(store));
  device.copy(grown.arrays.ids, old.arrays.ids, old.size * sizeof(int64_t));
  if (old.arrays.squared_norms != nullptr) {
    device.copy(grown.arrays.squared_norms, old.arrays.squared_norms, old.size * sizeof(float));
  }
  if (store.has_lists)
    device.copy(grown.arrays.lists, old.arrays.lists, old.size * sizeof(int32_t));
  return grown;
}

FlatStore copy_of(const Device& device, const FlatStore& store) {
  FlatStore copy(store.dimensions, store.options, store.has_lists);
  copy.contents = store.contents;
  FlatArrays& arrays = copy.contents.arrays;
  copy_block(device, store.options.allocator, label, arrays.memory, arrays.bytes, arrays.values,
             arrays.ids, arrays.squared_norms, arrays.lists, arrays.frame, arrays.sketch,
             arrays.upper_biases, arrays.lower_biases);
  device.wait();
  return copy;
}

Array stored_rows(const FlatStore& store, const FlatArrays& arrays, int64_t size) {
  Array rows;
  rows.data = arrays.values;
  rows.element = store.options.storage == Storage::float16 ? Element::float16 : Element::float32;
  rows.rank = 2;
  rows.extent[0] = size;
  rows.extent[1] = rows.stride[0] = store.dimensions;
  rows.stride[1] = 1;
  rows.device_accessible = true;
  return rows;
}

RowSketches<Half> stored_sketches(const FlatStore& store, const FlatArrays& arrays) {
  const int width = kept_width(store);
  return {{arrays.sketch, width, 1, width}, arrays.upper_biases, arrays.lower_biases};
}

}  // namespace plesio::detail::vectors
