// The entry points of `save` and `load`: they move an image between the host and the back end.
#include <plesio/detail/file_calls.hpp>

#include <new>
#include <vector>

#include "core/dispatch.hpp"
#include "vectors/files/images.hpp"
#include "vectors/flat.hpp"

namespace plesio::detail {
namespace {

using files::FlatImage;
using files::IvfImage;

/// `dispatch`, for work whose copy of an index may not fit on the host.
template <class ExecutionSpace, class Body>
void with_image(const ExecutionSpace& exec, const char* call, Backend backend, const Body& body) {
  try {
    dispatch(exec, call, backend, body);
  } catch (const std::bad_alloc&) {
    fail(call, "out of memory: the host cannot hold a copy of the index");
  }
}

bool count_from_zero(const std::vector<int64_t>& ids) {
  for (int64_t i = 0; i < std::ssize(ids); ++i) {
    if (ids[i] != i) return false;
  }
  return true;
}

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

template <class AnyDevice>
void upload_flat(const AnyDevice& device, FlatStore& store, FlatImage& image,
                 Workspace* workspace) {
  if (image.storage == Storage::float16) image.floats = files::widened(image.halves);
  const Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::HostSpace> rows(
      image.floats.data(), image.size, image.dimensions);
  const Kokkos::View<int64_t*, Kokkos::HostSpace> ids(image.ids.data(), image.ids.size());
  vectors::add_vectors(device, store, rows, image.ids.empty() ? Array() : Array(ids), workspace);
  store.contents.largest_id = image.largest_id;
}

}  // namespace

template <class ExecutionSpace>
void FileCalls<ExecutionSpace>::save(const ExecutionSpace& exec, const FlatStore& store,
                                     const Path& path, FileFormat format) {
  constexpr const char* call = "plesio::FlatIndex::save";
  with_image(exec, call, Backend::automatic, [&](const Device& device) {
    files::write_image(call, path, format, download_flat(device, store));
  });
}

template <class ExecutionSpace>
void FileCalls<ExecutionSpace>::save(const ExecutionSpace& exec, const IvfStore& store,
                                     const Path& path, FileFormat format) {
  constexpr const char* call = "plesio::IvfPqIndex::save";
  with_image(exec, call, Backend::automatic, [&](const auto& device) {
    files::write_image(call, path, format,
                       IvfImage{store.shape, store.options.precomputed_terms,
                                ivf::updates_on(device).download(device, store)});
  });
}

template <class ExecutionSpace>
FlatStore FileCalls<ExecutionSpace>::load_flat(const ExecutionSpace& exec, const Path& path,
                                               const LoadOptions& options) {
  constexpr const char* call = "plesio::FlatIndex::load";
  auto image = std::get<FlatImage>(files::read_image(call, path, IndexKind::flat));
  FlatStore store(image.dimensions, {image.metric, image.storage, options.allocator});
  with_image(exec, call, options.backend,
             [&](const auto& device) { upload_flat(device, store, image, options.workspace); });
  return store;
}

template <class ExecutionSpace>
IvfStore FileCalls<ExecutionSpace>::load_ivf(const ExecutionSpace& exec, const Path& path,
                                             const LoadOptions& options) {
  constexpr const char* call = "plesio::IvfPqIndex::load";
  const auto image = std::get<IvfImage>(files::read_image(call, path, IndexKind::ivf_pq));
  const IvfShape& shape = image.shape;
  IvfStore store(shape.dimensions, shape.lists, shape.subquantizers,
                 {shape.bits, shape.metric, image.precomputed_terms, options.allocator});
  with_image(exec, call, options.backend, [&](const auto& device) {
    ivf::updates_on(device).upload(device, store, image.tables, options.workspace);
  });
  return store;
}

#define PLESIO_INSTANTIATE(Space) template struct FileCalls<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
