#include "vectors/files/transfer.hpp"

namespace plesio::detail::files {
namespace {

Array host_array(void* data, Element element) {
  Array array;
  array.data = data;
  array.element = element;
  array.host_accessible = true;
  return array;
}

bool count_from_zero(const std::vector<int64_t>& ids) {
  for (int64_t i = 0; i < std::ssize(ids); ++i) {
    if (ids[i] != i) return false;
  }
  return true;
}

}  // namespace

FlatImage download_flat(const Device& device, const FlatStore& store) {
  const FlatContents& contents = store.contents;
  FlatImage image{.dimensions = store.dimensions,
                  .metric = store.options.metric,
                  .storage = store.options.storage,
                  .size = contents.size,
                  .largest_id = contents.largest_id};
  const auto download = [&]<class T>(std::vector<T>& to, const void* from, int64_t columns) {
    to.resize(contents.size * columns);
    device.download(to.data(), from, to.size() * sizeof(T));
  };
  if (image.storage == Storage::float16) {
    download(image.halves, contents.arrays.values, store.dimensions);
  } else {
    download(image.floats, contents.arrays.values, store.dimensions);
  }
  download(image.ids, contents.arrays.ids, 1);
  if (count_from_zero(image.ids)) image.ids.clear();
  return image;
}

IvfFlatImage download_ivf_flat(const Device& device, const IvfFlatStore& store) {
  IvfFlatImage image{download_flat(device, store.flat), store.list_count,
                     std::vector<float>(store.training.bytes / sizeof(float)),
                     std::vector<int32_t>(store.lists.size)};
  device.download(image.centroids.data(), store.centroids(), store.training.bytes);
  device.download(image.lists.data(), store.flat.contents.arrays.lists,
                  image.lists.size() * sizeof(int32_t));
  return image;
}

FlatAddition::FlatAddition(FlatImage& image) {
  if (image.storage == Storage::float16) image.floats = widened(image.halves);
  vectors = host_array(image.floats.data(), Element::float32);
  vectors.rank = 2;
  vectors.extent[0] = image.size;
  vectors.extent[1] = vectors.stride[0] = image.dimensions;
  vectors.stride[1] = 1;
  if (image.ids.empty()) return;
  ids = host_array(image.ids.data(), Element::int64);
  ids.rank = 1;
  ids.extent[0] = image.size;
  ids.stride[0] = 1;
}

}  // namespace plesio::detail::files
