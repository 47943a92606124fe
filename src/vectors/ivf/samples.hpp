// Checking and sampling the caller's vectors, on the device or the host, wherever they are.
#pragma once

#include <new>
#include <span>
#include <vector>

#include "vectors/findings.hpp"
#include "vectors/ivf/picks.hpp"
#include "vectors/ivf/store.hpp"
#include "vectors/ivf/tiles.hpp"
#include "vectors/scale.hpp"

namespace plesio::detail::ivf {

inline bool is_host_only(const DeviceTraits& device, const Array& array) {
  return !device.is_host && !array.device_accessible;
}

/// Below this squared length, no distance among vectors, centroids and residuals overflows.
inline constexpr float largest_squared_length = 0x1p120F;

struct SerialAtomics {
  PLESIO_INLINE static void min(int64_t* target, int64_t value) {
    *target = smaller(*target, value);
  }
};

template <class Atomics>
struct InspectRows {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t row) const {
    const auto value = [&](int64_t c) { return rows.at<const float>(row, c); };
    const float length = lanes.sum(rows.columns, [&](int64_t c) { return square(value(c)); });
    if (length <= largest_squared_length) return;
    const bool finite = lanes.sum(rows.columns, [&](int64_t c) { return value(c) * 0; }) == 0;
    Atomics::min(finite ? &findings->first_too_large : &findings->first_not_finite, row);
  }

  Matrix rows;
  Findings* findings;
};

/// `first` is the number of the row that the findings call 0.
inline void refuse_rows(const char* call, const Findings& found, const char* noun, int64_t first) {
  if (found.first_not_finite < found.first_too_large) {
    fail(call, noun, " ", first + found.first_not_finite,
         " has a NaN or infinite component; all must be finite");
  }
  if (found.first_too_large != Findings::none) {
    fail(call, noun, " ", first + found.first_too_large,
         " is longer than 2^60, so that distances would overflow; scale the vectors down");
  }
}

/// Throws unless every row is finite and short enough.
template <class AnyDevice>
void inspect(const AnyDevice& device, const Array& array, const char* noun) {
  if (!array.given()) return;
  const Matrix rows(array);
  Findings found;
  if (is_host_only(device.traits(), array)) {
    device.wait();
    const InspectRows<SerialAtomics> step{rows, &found};
    for (int64_t row = 0; row < rows.rows; ++row) step(OneLane{}, row);
  } else {
    const auto memory = device.allocate(sizeof found, "plesio::findings");
    auto* findings = static_cast<Findings*>(memory.get());
    device.upload(findings, &found, sizeof found);
    for_each_row(device, "plesio::inspect_rows", rows.rows,
                 InspectRows<typename AnyDevice::Atomics>{rows, findings});
    found = device.read(findings);
  }
  refuse_rows(device.traits().call, found, noun, 0);
}

/// Throws if the vectors as a whole are too small. `gauges` is room on the device.
template <class AnyDevice>
void check_scale(const AnyDevice& device, const Array& vectors, Gauges* gauges) {
  const Matrix table(vectors);
  const GaugedRows gauged(0, table.rows);
  if (is_host_only(device.traits(), vectors)) {
    device.wait();
    return refuse_tiny(device.traits().call, gauged, gauge_on_host(table));
  }
  for_each_row(device, "plesio::gauge_rows", gauged.count, GaugeRows<float>{table, gauged, gauges});
  refuse_tiny(device.traits().call, gauged, device.read(gauges));
}

/// Throws unless k-means can work on the vectors.
template <class AnyDevice>
void inspect_training(const AnyDevice& device, const Array& vectors, Workspace* workspace) {
  inspect(device, vectors, "vector");
  Scratch scratch(device, workspace);
  check_scale(device, vectors,
              scratch.carve([](Carver& carver) { return carver.take<Gauges>(1); }));
}

/// `picks[i]` is the row that goes to place i.
template <class AnyPicks>
struct CopyPicks {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const int64_t row = picks[i];
    lanes.each(from.columns,
               [&](int64_t c) { to[i * from.columns + c] = from.at<const float>(row, c); });
  }

  Matrix from;
  AnyPicks picks;
  float* to;
};

template <class AnyPicks>
std::vector<float> pick_on_host(const char* call, const Array& array, AnyPicks picks,
                                int64_t count) {
  const Matrix from(array);
  std::vector<float> picked;
  try {
    picked.resize(count * from.columns);
  } catch (const std::bad_alloc&) {
    fail(call, "out of memory: the host cannot hold a sample of ", count,
         " vectors; lower samples_per_centroid");
  }
  const CopyPicks<AnyPicks> step{from, picks, picked.data()};
  for (int64_t i = 0; i < count; ++i) step(OneLane{}, i);
  return picked;
}

/// Packs `count` random rows, or all in order if that is all there are, into device memory.
template <class AnyDevice>
void copy_rows(const AnyDevice& device, const Array& array, int64_t count, uint64_t seed,
               float* to) {
  const Picks picks{Matrix(array).rows, count, seed};
  if (is_host_only(device.traits(), array)) {
    const std::vector<float> picked = pick_on_host(device.traits().call, array, picks, count);
    device.upload(to, picked.data(), picked.size() * sizeof(float));
  } else {
    for_each_row(device, "plesio::copy_rows", count, CopyPicks<Picks>{Matrix(array), picks, to});
  }
}

/// Packs the listed rows into device memory. `list` is room for their numbers there.
template <class AnyDevice>
void copy_listed_rows(const AnyDevice& device, const Array& array, std::span<const int32_t> rows,
                      int32_t* list, float* to) {
  if (is_host_only(device.traits(), array)) {
    const std::vector<float> picked =
        pick_on_host(device.traits().call, array, rows.data(), std::ssize(rows));
    device.upload(to, picked.data(), picked.size() * sizeof(float));
  } else {
    device.upload(list, rows.data(), rows.size_bytes());
    for_each_row(device, "plesio::copy_rows", std::ssize(rows),
                 CopyPicks<const int32_t*>{Matrix(array), list, to});
  }
}

/// At most `most` of the vectors: themselves, or a copy on their side of the bus.
class Sample {
 public:
  template <class AnyDevice>
  Sample(const AnyDevice& device, const Array& vectors, int64_t most, uint64_t seed)
      : array_(vectors) {
    if (vectors.extent[0] <= most) return;
    const int64_t columns = vectors.extent[1];
    if (is_host_only(device.traits(), vectors)) {
      on_host_ =
          pick_on_host(device.traits().call, vectors, Picks{vectors.extent[0], most, seed}, most);
      array_ = array_of(on_host_.data(), most, columns, columns);
      array_.host_accessible = true;
      array_.device_accessible = false;
    } else {
      on_device_ = device.allocate(most * columns * sizeof(float), "plesio::sample");
      auto* rows = static_cast<float*>(on_device_.get());
      copy_rows(device, vectors, most, seed, rows);
      array_ = array_of(rows, most, columns, columns);
    }
  }

  const Array& array() const { return array_; }

 private:
  Array array_;
  std::vector<float> on_host_;
  std::shared_ptr<void> on_device_;
};

}  // namespace plesio::detail::ivf
