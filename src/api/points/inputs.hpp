// Turns the caller's points, lengths and offsets into what kernels can trust. Bad values are
// clamped, and noted for an Audit.
#pragma once

#include <plesio/detail/point_request.hpp>
#include <plesio/detail/search/clouds.hpp>
#include "runtime/arrays.hpp"
#include "runtime/faults.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail {

struct ClampLengths {
  PLESIO_INLINE void operator()(int64_t c) const {
    const auto size = static_cast<int32_t>(clamp<int64_t>(lengths[c], 0, cloud_rows));
    spans[c] = {static_cast<int32_t>(c * cloud_rows), size};
    faults[c] = size == lengths[c] ? 0 : bad_lengths;
  }

  Integers lengths;
  int32_t cloud_rows;
  Span* spans;
  int32_t* faults;
};

/// Takes sound offsets in parallel, and notes whether any is not.
template <class Atomics>
struct TakeOffsets {
  PLESIO_INLINE int64_t end_of(int64_t c) const { return offsets[smaller(c + 1, last_offset)]; }

  PLESIO_INLINE void operator()(int64_t c) const {
    const int64_t begin = offsets[c];
    const int64_t end = end_of(c);
    if (begin < 0 || end < begin || end > rows || (c == 0 && begin != 0)) {
      Atomics::bit_or(unsound, 1);
    } else {
      spans[c] = {static_cast<int32_t>(begin), static_cast<int32_t>(end - begin)};
      faults[c] = 0;
    }
  }

  Integers offsets;
  int64_t last_offset;
  int32_t rows;
  Span* spans;
  int32_t* unsound;
  int32_t* faults;
};

/// One thread then redoes them all, since each clamped offset depends on those before it.
template <class Atomics>
struct ClampOffsets {
  PLESIO_INLINE void operator()(int64_t /*item*/) const {
    if (*taken.unsound == 0) return;
    int32_t begin = 0;
    for (int64_t c = 0; c < larger<int64_t>(taken.last_offset, 1); ++c) {
      const auto end = static_cast<int32_t>(clamp<int64_t>(taken.end_of(c), begin, taken.rows));
      taken.spans[c] = {begin, end - begin};
      taken.faults[c] = bad_offsets;
      begin = end;
    }
  }

  TakeOffsets<Atomics> taken;
};

template <class Scalar>
struct CopyRows {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    const Cloud<Scalar> cloud = from[from.cloud_of(row)];
    if (row >= cloud.end()) return;
    const Coordinates<Scalar> source = cloud[row - cloud.begin];
    for (int32_t c = 0; c < from.dimensions; ++c) to[item * from.dimensions + c] = source[c];
  }

  Clouds<Scalar> from;
  Scalar* to;
};

/// One set of the caller's points, with the memory that it takes to read them.
template <class Scalar>
class Input {
 public:
  Input() = default;

  /// With `copies`, the clouds stop depending on the caller's memory.
  Input(Carver& carver, const PointSet& set, const CloudShape& shape, bool copies)
      : set_(&set), shape_(shape) {
    if (copies || set.packer.pack != nullptr) {
      packed_rows_ = carver.take<Scalar>(int64_t{shape.rows} * shape.dimensions);
    }
    if (set.lengths.given() || set.offsets.given()) {
      spans_ = carver.take<Span>(shape.count);
      faults_ = carver.take<int32_t>(shape.count);
    }
    if (set.offsets.given()) unsound_ = carver.take<int32_t>(1);
  }

  /// For each cloud, after `read`. Null if there are neither lengths nor offsets.
  const int32_t* faults() const { return faults_; }

  template <class Device>
  Clouds<Scalar> read(const Device& device) const {
    clamp_spans(device);
    const Array& array = set_->coordinates;
    const Clouds<Scalar> given{shape_,
                               static_cast<const Scalar*>(array.data),
                               array.stride[0],
                               array.stride[array.rank - 2],
                               array.stride[array.rank - 1],
                               spans_};
    if (packed_rows_ == nullptr) return given;

    if (const Packer& packer = set_->packer; packer.pack != nullptr) {
      packer.pack(packer.exec, packer.source, packed_rows_);
    } else {
      device.for_each("plesio::copy_rows", shape_.rows, CopyRows<Scalar>{given, packed_rows_});
    }
    const int64_t row_stride = shape_.dimensions;
    return {shape_, packed_rows_, shape_.cloud_rows * row_stride, row_stride, 1, spans_};
  }

 private:
  template <class Device>
  void clamp_spans(const Device& device) const {
    using Atomics = typename Device::Atomics;
    if (set_->lengths.given()) {
      device.for_each("plesio::clamp_lengths", shape_.count,
                      ClampLengths{Integers(set_->lengths), shape_.cloud_rows, spans_, faults_});
    } else if (const Array& offsets = set_->offsets; offsets.given()) {
      const TakeOffsets<Atomics> step{
          Integers(offsets), offsets.extent[0] - 1, shape_.rows, spans_, unsound_, faults_};
      device.clear(unsound_, sizeof(int32_t));
      device.for_each("plesio::take_offsets", shape_.count, step);
      device.for_each("plesio::clamp_offsets", 1, ClampOffsets<Atomics>{step});
    }
  }

  const PointSet* set_ = nullptr;
  CloudShape shape_;
  Scalar* packed_rows_ = nullptr;
  Span* spans_ = nullptr;
  int32_t* faults_ = nullptr;
  int32_t* unsound_ = nullptr;
};

}  // namespace plesio::detail
