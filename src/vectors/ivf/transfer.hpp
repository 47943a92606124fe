// Copying a whole index to the host and back, for any device.
#pragma once

#include "vectors/ivf/lookup.hpp"
#include "vectors/ivf/train.hpp"

namespace plesio::detail::ivf {

template <class AnyDevice>
Tables Updates<AnyDevice>::download(const AnyDevice& device, const IvfStore& store) {
  const IvfShape& shape = store.shape;
  Tables tables;
  tables.largest_id = store.contents.largest_id;
  if (!store.is_trained()) return tables;
  const auto download_rows = [&](std::vector<float>& to, const float* from, int64_t rows) {
    to.resize(rows * shape.dimensions);
    device.download(to.data(), from, to.size() * sizeof(float));
  };
  download_rows(tables.centroids, store.quantizers.centroids, shape.lists);
  download_rows(tables.codebooks, store.quantizers.codebooks, shape.codewords());
  for (const IvfList& list : store.contents.lists) tables.list_sizes.push_back(list.size);
  tables.list_sizes.resize(shape.lists);

  const int64_t size = store.contents.size;
  tables.ids.resize(size);
  tables.codes.resize(size * shape.code_bytes());
  Tiles tiles(device, nullptr, shape.dimensions);
  const auto [batch, offsets] = tiles.carve(page_rows(device.traits(), size), [&](Carver& carver,
                                                                                  int64_t rows) {
    return std::pair{Batch(carver, shape, shape.bits, rows), carver.take<int32_t>(shape.lists + 1)};
  });
  const Stored stored(device, store, offsets);
  for (int64_t first = 0; first < size; first += tiles.rows()) {
    const int64_t count = smaller(tiles.rows(), size - first);
    device.for_each("plesio::fetch_codes", count, FetchCodes{stored, first, {nullptr, 0}, batch});
    device.download(&tables.ids[first], batch.ids, count * sizeof(int64_t));
    device.download(&tables.codes[first * batch.code_bytes], batch.codes, count * batch.code_bytes);
  }
  return tables;
}

template <class AnyDevice>
void Updates<AnyDevice>::upload(const AnyDevice& device, IvfStore& store, const Tables& tables,
                                Workspace* workspace) {
  const IvfShape& shape = store.shape;
  store.contents.largest_id = tables.largest_id;
  for (const int64_t id : tables.ids)
    store.contents.least_id = smaller(store.contents.least_id, id);
  if (tables.centroids.empty()) return;
  IvfQuantizers& quantizers = store.quantizers = allocate_quantizers(device, store);
  device.upload(quantizers.centroids, tables.centroids.data(),
                tables.centroids.size() * sizeof(float));
  device.upload(quantizers.codebooks, tables.codebooks.data(),
                tables.codebooks.size() * sizeof(float));
  finish_quantizers(device, shape, quantizers);

  const int64_t size = std::ssize(tables.ids);
  std::vector<int32_t> lists;
  lists.reserve(size);
  for (int32_t list = 0; list < shape.lists; ++list) {
    lists.insert(lists.end(), tables.list_sizes[list], list);
  }
  Tiles tiles(device, workspace, shape.dimensions);
  const Appender appender = tiles.carve_with_lists(
      shape.lists, page_rows(device.traits(), size), [&](Carver& carver, int64_t rows) {
        return Appender(carver, device, shape, shape.bits, rows);
      });
  const Batch& batch = appender.batch;
  IvfContents contents = with_blocks_for(device, store, store.contents, size);
  for (int64_t first = 0; first < size; first += tiles.rows()) {
    const int64_t count = smaller(tiles.rows(), size - first);
    device.upload(batch.lists, &lists[first], count * sizeof(int32_t));
    device.upload(batch.ids, &tables.ids[first], count * sizeof(int64_t));
    device.upload(batch.codes, &tables.codes[first * batch.code_bytes], count * batch.code_bytes);
    appender.append(device, store, contents, count);
  }
  commit(device, store, std::move(contents));
}

}  // namespace plesio::detail::ivf
