// The library's entry points for index files, compiled for each enabled execution space.
#pragma once

#include <plesio/detail/ivf_flat_store.hpp>
#include <plesio/detail/ivf_store.hpp>
#include <plesio/index_files.hpp>

namespace plesio::detail {

template <class ExecutionSpace>
struct FileCalls {
  using Path = std::filesystem::path;

  static void save(const ExecutionSpace& exec, const FlatStore& store, const Path& path,
                   FileFormat format);
  static void save(const ExecutionSpace& exec, const IvfStore& store, const Path& path,
                   FileFormat format);
  static void save(const ExecutionSpace& exec, const IvfFlatStore& store, const Path& path,
                   FileFormat format);
  static FlatStore load_flat(const ExecutionSpace& exec, const Path& path,
                             const LoadOptions& options);
  static IvfStore load_ivf(const ExecutionSpace& exec, const Path& path,
                           const LoadOptions& options);
  static IvfFlatStore load_ivf_flat(const ExecutionSpace& exec, const Path& path,
                                    const LoadOptions& options);
};

}  // namespace plesio::detail
