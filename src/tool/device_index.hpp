// Vector indexes on the device, behind plain types.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include <plesio/index_files.hpp>
#include <plesio/progress.hpp>
#include <plesio/vector_options.hpp>

#include "tool/device.hpp"

namespace plesio::tool {

struct IvfPqSettings {
  int lists = 0;
  int subquantizers = 0;
  int bits = 0;
};

struct IndexFacts {
  std::int64_t size = 0;
  std::size_t dimensions = 0;
  Metric metric = Metric::squared_l2;
  std::optional<IvfPqSettings> ivf_pq;
};

/// Row-major, with k entries per query.
struct IndexAnswer {
  std::vector<std::int64_t> ids;
  std::vector<float> values;  ///< Squared distances or scores.
  std::vector<std::int32_t> counts;
};

/// A flat or an IVF-PQ index. It must not outlive the device.
class DeviceIndex {
 public:
  /// Trains an IVF-PQ index on `vectors`, and adds them.
  DeviceIndex(const Device& device, const Cloud<float>& vectors, const IvfPqSettings& settings,
              const ProgressCallback& progress);
  DeviceIndex(const Device& device, const std::filesystem::path& path, IndexKind kind);

  IndexFacts facts() const;
  IndexAnswer search(const Cloud<float>& queries, std::size_t k, std::size_t probes) const;
  void save(const std::filesystem::path& path, FileFormat format) const;

 private:
  struct Either;
  std::shared_ptr<const Either> index_;
};

}  // namespace plesio::tool
