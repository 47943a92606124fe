// Moves an index between a file and any Device, by way of its image. It needs no Kokkos.
#pragma once

#include "vectors/files/images.hpp"
#include "vectors/ivf_flat/ivf_flat.hpp"

namespace plesio::detail::files {

FlatImage download_flat(const Device& device, const FlatStore& store);
IvfFlatImage download_ivf_flat(const Device& device, const IvfFlatStore& store);

/// The arguments of `add_vectors` that restore an image. They refer to it.
struct FlatAddition {
  explicit FlatAddition(FlatImage& image);

  Array vectors;
  Array ids;
};

template <class AnyDevice>
IvfImage download_ivf(const AnyDevice& device, const IvfStore& store) {
  return {store.shape, store.options.precomputed_terms,
          ivf::Updates<AnyDevice>::download(device, store)};
}

template <class AnyDevice>
void upload_flat(const AnyDevice& device, FlatImage& image, FlatStore& store,
                 Workspace* workspace) {
  const FlatAddition addition(image);
  vectors::add_vectors(device, store, addition.vectors, addition.ids,
                       AddOptions{.workspace = workspace});
  store.contents.largest_id = image.largest_id;
}

template <class AnyDevice>
FlatStore load_flat(const AnyDevice& device, const char* call, const Path& path,
                    const LoadOptions& options) {
  auto image = std::get<FlatImage>(read_image(call, path, IndexKind::flat));
  FlatStore store(image.dimensions, {image.metric, image.storage, options.allocator});
  upload_flat(device, image, store, options.workspace);
  return store;
}

template <class AnyDevice>
IvfFlatStore load_ivf_flat(const AnyDevice& device, const char* call, const Path& path,
                           const LoadOptions& options) {
  auto image = std::get<IvfFlatImage>(read_image(call, path, IndexKind::ivf_flat));
  FlatImage& flat = image.flat;
  IvfFlatStore store(flat.dimensions, image.list_count,
                     {flat.metric, flat.storage, options.allocator});
  upload_flat(device, flat, store.flat, options.workspace);
  ivf::FlatUpdates<AnyDevice>::restore(device, store, image.centroids, image.lists,
                                       options.workspace);
  return store;
}

template <class AnyDevice>
IvfStore load_ivf(const AnyDevice& device, const char* call, const Path& path,
                  const LoadOptions& options) {
  const auto image = std::get<IvfImage>(read_image(call, path, IndexKind::ivf_pq));
  const IvfShape& shape = image.shape;
  IvfStore store(shape.dimensions, shape.lists, shape.subquantizers,
                 {shape.bits, shape.metric, image.precomputed_terms, options.allocator});
  ivf::Updates<AnyDevice>::upload(device, store, image.tables, options.workspace);
  return store;
}

}  // namespace plesio::detail::files
