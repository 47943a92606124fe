// The files that vector indexes save and load. docs/index-files.md has the formats.
#pragma once

#include <filesystem>

#include <plesio/options.hpp>
#include <plesio/workspace.hpp>

namespace plesio {

/// What `save` writes. `load` tells them apart by content.
enum class FileFormat {
  plesio,  ///< Holds every index without loss, under a checksum.
  faiss,   ///< For Faiss's `read_index`.
};

struct SaveOptions {
  FileFormat format = FileFormat::plesio;
};

struct LoadOptions {
  /// Where the index's own memory comes from. By default, from Kokkos.
  Allocator allocator = {};
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

enum class IndexKind { flat, ivf_pq, ivf_flat };

/// Which class can load the file, going by its first bytes. Throws Error if none can.
IndexKind index_kind(const std::filesystem::path& path);

}  // namespace plesio
