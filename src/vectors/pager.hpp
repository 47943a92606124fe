#pragma once

#include <memory>
#include <utility>

#include "runtime/scratch.hpp"
#include "vectors/rows.hpp"
#include "vectors/tuning.hpp"
#include "vectors/uploader.hpp"

namespace plesio::detail::vectors {

template <class Value>
struct PackPage {
  PLESIO_INLINE void operator()(int64_t i) const {
    page[i] = source.at<const Value>(first_row + i / source.columns, i % source.columns);
  }

  Matrix source;
  int64_t first_row;
  Value* page;
};

/// Presents the caller's array as contiguous rows on the device, a page at a time: in place if it
/// can, else repacked, or uploaded from the host.
template <class Value>
class Pager {
 public:
  /// The most rows that a page should have, for uploads to overlap with work on the page before.
  static int64_t page_rows(const DeviceTraits& device, const Array& array) {
    const Matrix source(array);
    if (route_for(device, array) != Route::upload) return larger<int64_t>(source.rows, 1);
    const int64_t fitting = tuning::upload_page_bytes / sizeof(Value) / source.columns;
    return clamp<int64_t>(source.rows, 1, larger<int64_t>(fitting, 1));
  }

  Pager(Carver& carver, const DeviceTraits& device, const Array& array, int64_t rows)
      : source_(array), route_(route_for(device, array)) {
    if (route_ != Route::in_place) page_ = carver.take<Value>(rows * source_.columns);
    if (route_ == Route::upload) spare_page_ = carver.take<Value>(rows * source_.columns);
  }

  /// Work that was queued on the page before stays valid, and runs during an upload.
  template <class AnyDevice>
  Rows<Value> fetch(const AnyDevice& device, RowRange rows) {
    if (route_ == Route::in_place) {
      return {&source_.at<const Value>(rows.begin, 0), source_.row_stride, rows};
    }
    if (route_ == Route::repack) {
      device.for_each("plesio::pack_page", rows.size() * source_.columns,
                      PackPage<Value>{source_, rows.begin, page_});
    } else {
      if (!std::exchange(started_, true)) {
        device.wait();  // For whatever still writes the source or reads the workspace.
        const size_t bytes = pinned_bytes(source_, sizeof(Value));
        if (bytes != 0) stream_ = make_copy_stream(device, bytes);
      }
      std::swap(page_, spare_page_);
      upload_rows(device, stream_.get(), source_, sizeof(Value), rows, page_);
      device.wait();  // Frees the other page for the next upload.
    }
    return {page_, source_.columns, rows};
  }

 private:
  enum class Route { in_place, repack, upload };

  static Route route_for(const DeviceTraits& device, const Array& array) {
    if (!device.is_host && !array.device_accessible) return Route::upload;
    const Matrix source(array);
    const bool is_remote = !device.is_host && array.host_accessible;
    return source.column_stride == 1 && source.evenly_spaced && !is_remote ? Route::in_place
                                                                           : Route::repack;
  }

  Matrix source_;
  Route route_;
  Value* page_ = nullptr;
  Value* spare_page_ = nullptr;
  bool started_ = false;
  std::unique_ptr<CopyStream> stream_;
};

}  // namespace plesio::detail::vectors
