// Vector indexes on the device, behind plain types.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include <plesio/index_files.hpp>
#include <plesio/progress.hpp>
#include <plesio/vector_options.hpp>

#include "tool/device.hpp"

namespace plesio::tool {

/// A flat index has no lists, and only IVF-PQ has subquantizers.
struct IndexSettings {
  int lists = 0;
  int subquantizers = 0;
  int bits = 0;
  Metric metric = Metric::squared_l2;
  Storage storage = Storage::float32;
};

struct IndexFacts : IndexSettings {
  std::int64_t size = 0;
  std::size_t dimensions = 0;
};

/// Row-major, with k entries per query.
struct IndexAnswer {
  std::vector<std::int64_t> ids;
  std::vector<float> values;  ///< Squared distances or scores.
  std::vector<std::int32_t> counts;
};

/// An index of any kind. It must not outlive the device.
class DeviceIndex {
 public:
  /// Trains an index with lists on `vectors`, and adds them.
  DeviceIndex(const Device& device, const Cloud<float>& vectors, const IndexSettings& settings,
              const ProgressCallback& progress);
  DeviceIndex(const Device& device, const std::filesystem::path& path, IndexKind kind);

  IndexFacts facts() const;
  IndexAnswer search(const Cloud<float>& queries, std::size_t k, std::size_t probes) const;
  /// For IVF-Flat.
  std::size_t probes_for(const Cloud<float>& queries, std::size_t k, double recall) const;
  void save(const std::filesystem::path& path, FileFormat format) const;

 private:
  struct Holder;
  std::shared_ptr<const Holder> index_;
};

}  // namespace plesio::tool
