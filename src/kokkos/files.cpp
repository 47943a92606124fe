// The entry points of `save` and `load`: they move an image between the host and the back end.
#include <plesio/detail/file_calls.hpp>

#include <new>

#include "kokkos/dispatch.hpp"
#include "vectors/files/transfer.hpp"

namespace plesio::detail {
namespace {

/// `dispatch`, for work whose copy of an index may not fit on the host.
template <class ExecutionSpace, class Body>
auto with_image(const ExecutionSpace& exec, const char* call, Backend backend, const Body& body) {
  try {
    return dispatch(exec, call, backend, body);
  } catch (const std::bad_alloc&) {
    fail(call, "out of memory: the host cannot hold a copy of the index");
  }
}

}  // namespace

template <class ExecutionSpace>
void FileCalls<ExecutionSpace>::save(const ExecutionSpace& exec, const FlatStore& store,
                                     const Path& path, FileFormat format) {
  constexpr const char* call = "plesio::FlatIndex::save";
  with_image(exec, call, Backend::automatic, [&](const Device& device) {
    files::write_image(call, path, format, files::download_flat(device, store));
  });
}

template <class ExecutionSpace>
void FileCalls<ExecutionSpace>::save(const ExecutionSpace& exec, const IvfStore& store,
                                     const Path& path, FileFormat format) {
  constexpr const char* call = "plesio::IvfPqIndex::save";
  with_image(exec, call, Backend::automatic, [&](const auto& device) {
    files::write_image(call, path, format, files::download_ivf(device, store));
  });
}

template <class ExecutionSpace>
FlatStore FileCalls<ExecutionSpace>::load_flat(const ExecutionSpace& exec, const Path& path,
                                               const LoadOptions& options) {
  constexpr const char* call = "plesio::FlatIndex::load";
  return with_image(exec, call, options.backend, [&](const auto& device) {
    return files::load_flat(device, call, path, options);
  });
}

template <class ExecutionSpace>
IvfStore FileCalls<ExecutionSpace>::load_ivf(const ExecutionSpace& exec, const Path& path,
                                             const LoadOptions& options) {
  constexpr const char* call = "plesio::IvfPqIndex::load";
  return with_image(exec, call, options.backend, [&](const auto& device) {
    return files::load_ivf(device, call, path, options);
  });
}

template <class ExecutionSpace>
void FileCalls<ExecutionSpace>::save(const ExecutionSpace& exec, const IvfFlatStore& store,
                                     const Path& path, FileFormat format) {
  constexpr const char* call = "plesio::IvfFlatIndex::save";
  with_image(exec, call, Backend::automatic, [&](const Device& device) {
    files::write_image(call, path, format, files::download_ivf_flat(device, store));
  });
}

template <class ExecutionSpace>
IvfFlatStore FileCalls<ExecutionSpace>::load_ivf_flat(const ExecutionSpace& exec, const Path& path,
                                                      const LoadOptions& options) {
  constexpr const char* call = "plesio::IvfFlatIndex::load";
  return with_image(exec, call, options.backend, [&](const auto& device) {
    return files::load_ivf_flat(device, call, path, options);
  });
}

#define PLESIO_INSTANTIATE(Space) template struct FileCalls<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
