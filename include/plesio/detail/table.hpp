#pragma once

#include <plesio/detail/array.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

/// One of the caller's arrays with a row per query: [query], [query][column], or either of those
/// with [cloud][point] in place of [query]. It holds Narrow or Wide.
template <class Narrow, class Wide>
class Table {
 public:
  Table() = default;

  /// One packed column.
  explicit Table(Wide* values) : data_(values), row_stride_(1), wide_(true) {}

  Table(const Array& array, bool has_columns) : data_(array.data), wide_(is_wide(array)) {
    if (!array.given()) return;
    const int row_axis = array.rank - (has_columns ? 2 : 1);
    row_stride_ = array.stride[row_axis];
    column_stride_ = has_columns ? array.stride[row_axis + 1] : 0;
    if (row_axis == 1 && array.stride[0] != array.extent[1] * row_stride_) {
      cloud_rows_ = static_cast<int32_t>(array.extent[1]);
      cloud_stride_ = array.stride[0];
    }
    takes_fours_ = column_stride_ == 1 && row_stride_ % 4 == 0 && cloud_stride_ % 4 == 0 &&
                   reinterpret_cast<std::uintptr_t>(data_) % alignof(Four<Narrow>) == 0;
  }

  PLESIO_INLINE bool given() const { return data_ != nullptr; }

  PLESIO_INLINE Wide get(int32_t row, int32_t column = 0) const {
    const int64_t at = offset(row, column);
    return wide_ ? static_cast<const Wide*>(data_)[at] : static_cast<const Narrow*>(data_)[at];
  }

  template <class T>
  PLESIO_INLINE void set(int32_t row, int32_t column, T value) const {
    const int64_t at = offset(row, column);
    if (!std::is_same_v<Narrow, Wide> && wide_) {
      static_cast<Wide*>(data_)[at] = value;
    } else {
      static_cast<Narrow*>(data_)[at] = value;
    }
  }

  /// For a host: `value(j)` in each column j below `columns`.
  template <class Values>
  void set_row(int32_t row, int32_t columns, const Values& value) const {
    const auto fill = [&, step = column_stride_](auto* first) {
      if (step == 1) {
        for (int32_t j = 0; j < columns; ++j) first[j] = value(j);
      } else {
        for (int32_t j = 0; j < columns; ++j) first[j * step] = value(j);
      }
    };
    void* first = address(row, 0);
    !std::is_same_v<Narrow, Wide>&& wide_ ? fill(static_cast<Wide*>(first))
                                          : fill(static_cast<Narrow*>(first));
  }

  void* address(int32_t row, int32_t column) const {
    return static_cast<std::byte*>(data_) +
           offset(row, column) * static_cast<int64_t>(wide_ ? sizeof(Wide) : sizeof(Narrow));
  }

  /// Whether `set_four` may be called, with a column that is a multiple of 4.
  PLESIO_INLINE bool takes_fours() const { return takes_fours_; }

  PLESIO_INLINE void set_four(int32_t row, int32_t column, const Narrow (&values)[4]) const {
    const int64_t at = (offset(row, 0) + column) >> 2;
    if (!std::is_same_v<Narrow, Wide> && wide_) {
      static_cast<Four<Wide>*>(data_)[at] = {values[0], values[1], values[2], values[3]};
    } else {
      static_cast<Four<Narrow>*>(data_)[at] = {values[0], values[1], values[2], values[3]};
    }
  }

  /// The first entry, if rows of this many columns follow one another without a gap. Else null.
  void* packed(int64_t columns) const {
    const bool is_packed =
        cloud_rows_ == 0 && row_stride_ == columns && (column_stride_ == 1 || columns == 1);
    return is_packed ? data_ : nullptr;
  }

 private:
  template <class T>
  struct alignas(16) Four {
    T values[4];
  };

  PLESIO_INLINE int64_t offset(int32_t row, int32_t column) const {
    const int64_t in_row = column * column_stride_;
    if (cloud_rows_ == 0) return row * row_stride_ + in_row;
    return row / cloud_rows_ * cloud_stride_ + row % cloud_rows_ * row_stride_ + in_row;
  }

  void* data_ = nullptr;
  int64_t cloud_stride_ = 0;
  int64_t row_stride_ = 0;
  int64_t column_stride_ = 0;
  int32_t cloud_rows_ = 0;  // Zero when clouds follow one another without a gap.
  bool wide_ = false;
  bool takes_fours_ = false;
};

}  // namespace plesio::detail
