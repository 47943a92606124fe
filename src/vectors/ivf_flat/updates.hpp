// Training and changing an IvfFlatIndex, for any device. A change is made to a second store that
// shares the memory, and counts only once its lists are complete.
#pragma once

#include "vectors/flat.hpp"
#include "vectors/ivf/kmeans.hpp"
#include "vectors/ivf/list_grower.hpp"
#include "vectors/ivf_flat/coarse.hpp"

namespace plesio::detail::ivf {

inline FlatStore draft_of(const FlatStore& flat) {
  FlatStore draft(flat.dimensions, flat.options, flat.has_lists);
  draft.contents = flat.contents;
  return draft;
}

/// Puts the rows of `flat` that `lists` lack into them, and makes both the store's.
/// `choose(tiles, buffers, page)` first sees to it that `flat` names their lists.
template <class AnyDevice, class Carve, class Choose>
void enlist(const AnyDevice& device, IvfFlatStore& store, FlatContents flat, IvfLists lists,
            Workspace* workspace, const Carve& carve, const Choose& choose) {
  const RowRange fresh{static_cast<int32_t>(lists.size), static_cast<int32_t>(flat.size)};
  Tiles tiles(device, workspace, store.flat.dimensions);
  const auto [grower, buffers] = tiles.carve_with_lists(
      store.list_count, page_rows(device.traits(), fresh.size()),
      [&](Carver& carver, int64_t rows) {
        return std::pair{ListGrower(carver, device, store.list_count, rows), carve(carver, rows)};
      });
  for (int64_t done = 0; done < fresh.size(); done += tiles.rows()) {
    const RowRange page = fresh.slice(done, tiles.rows());
    choose(tiles, buffers, page);
    grower.grow(device, store.flat.options.allocator, lists, 1, flat.arrays.lists + page.begin,
                page.size());
  }
  publish(device, lists);
  store.flat.contents = std::move(flat);
  store.lists = std::move(lists);
}

/// The same for all rows, which name their lists already.
template <class AnyDevice>
void enlist_anew(const AnyDevice& device, IvfFlatStore& store, const FlatContents& flat,
                 Workspace* workspace) {
  enlist(
      device, store, flat, {}, workspace, [](Carver& /*carver*/, int64_t /*rows*/) { return 0; },
      [](const auto&... /*unused*/) {});
}

template <class Value, class AnyDevice>
void assign_and_enlist(const AnyDevice& device, IvfFlatStore& store, const FlatContents& flat,
                       const AddOptions& options) {
  const int dimensions = store.flat.dimensions;
  const int64_t first = store.lists.size;
  const Rows<Value> all{static_cast<const Value*>(flat.arrays.values), dimensions, {}};
  const auto carve = [&](Carver& carver, int64_t rows) {
    return std::pair{CoarseRows<Value>(carver, store.flat, rows), carver.take<Findings>(1)};
  };
  const auto assign = [&](Tiles<AnyDevice>& tiles, const auto& buffers, RowRange page) {
    const auto& [coarse, findings] = buffers;
    const Rows<float> rows = coarse.of(device, {all[page.begin], dimensions, page});
    const Findings nothing{};
    device.upload(findings, &nothing, sizeof nothing);
    for_each_row(device, "plesio::inspect_rows", page.size(),
                 InspectRows<typename AnyDevice::Atomics>{
                     Matrix(array_of(rows.data, page.size(), dimensions, dimensions)), findings});
    tiles.find_best(centroids_of(store), rows, 1, flat.arrays.lists + page.begin, nullptr);
    refuse_rows(device.traits().call, device.read(findings), "vector", page.begin - first);
    if (options.progress) options.progress({"assigning", page.end - first, flat.size - first});
  };
  enlist(device, store, flat, store.lists, options.workspace, carve, assign);
}

template <class AnyDevice>
void FlatUpdates<AnyDevice>::add(const AnyDevice& device, IvfFlatStore& store, const Array& vectors,
                                 const Array& ids, const AddOptions& options) {
  if (vectors.extent[0] == 0) return;
  FlatStore draft = draft_of(store.flat);
  add_vectors(device, draft, vectors, ids, options, Origin::caller);
  if (draft.options.storage == Storage::float16) {
    assign_and_enlist<Half>(device, store, draft.contents, options);
  } else {
    assign_and_enlist<float>(device, store, draft.contents, options);
  }
}

template <class AnyDevice>
int64_t FlatUpdates<AnyDevice>::remove(const AnyDevice& device, IvfFlatStore& store,
                                       const Array& ids, Workspace* workspace) {
  FlatStore draft = draft_of(store.flat);
  const int64_t removed = remove_vectors(device, draft, ids, workspace);
  if (removed != 0) enlist_anew(device, store, draft.contents, workspace);
  return removed;
}

template <class AnyDevice>
void FlatUpdates<AnyDevice>::restore(const AnyDevice& device, IvfFlatStore& store,
                                     std::span<const float> centroids,
                                     std::span<const int32_t> lists, Workspace* workspace) {
  if (centroids.empty()) return;
  store.training = allocate_centroids(device, store);
  device.upload(store.centroids(), centroids.data(), centroids.size_bytes());
  device.upload(store.flat.contents.arrays.lists, lists.data(), lists.size_bytes());
  enlist_anew(device, store, store.flat.contents, workspace);
}

/// By cosine, k-means gets the directions of its sample.
template <class AnyDevice>
void train_directions(const AnyDevice& device, const IvfFlatStore& store, const Array& vectors,
                      const TrainOptions& options, float* centroids) {
  const int dimensions = store.flat.dimensions;
  const bool is_given = options.centroids.given();
  const int64_t count =
      is_given ? 0 : smaller(vectors.extent[0], options.samples_per_centroid * store.list_count);
  Allocation memory;
  float* sample = allocate_layout(device, {}, "plesio::sample", memory, [&](Carver& carver) {
    return carver.take<float>(count * dimensions);
  });
  if (!is_given) copy_rows(device, vectors, count, random_bits(options.seed, 0), sample);
  for_each_row(device, "plesio::normalize", count, Normalize{sample, dimensions});
  train_centroids(device, array_of(sample, count, dimensions, dimensions), store.list_count,
                  Metric::cosine, options, centroids);
  for_each_row(device, "plesio::normalize", is_given ? store.list_count : 0,
               Normalize{centroids, dimensions});
  device.wait();
}

template <class AnyDevice>
void FlatUpdates<AnyDevice>::train(const AnyDevice& device, IvfFlatStore& store,
                                   const Array& vectors, const TrainOptions& options) {
  const Metric metric = store.flat.options.metric;
  inspect(device, options.centroids, "centroid");
  Allocation training = allocate_centroids(device, store);
  auto* centroids = static_cast<float*>(training.memory.get());
  if (metric == Metric::cosine) {
    inspect(device, vectors, "vector");
    train_directions(device, store, vectors, options, centroids);
  } else {
    inspect_training(device, vectors, options.workspace);
    train_centroids(device, vectors, store.list_count, metric, options, centroids);
    device.wait();
  }
  store.training = std::move(training);
}

}  // namespace plesio::detail::ivf
