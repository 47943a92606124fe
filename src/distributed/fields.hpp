// Reads and writes the rows of any View as words, which is all that sending them takes.
#pragma once

#include <plesio/detail/numeric.hpp>
#include <plesio/distributed/detail/field.hpp>
#include "runtime/errors.hpp"

namespace plesio::detail::mpi {

inline int64_t row_bytes(const Field& field) {
  int64_t bytes = field.value_bytes;
  for (int axis = 1; axis < field.rank; ++axis) bytes *= field.extent[axis];
  return bytes;
}

inline void require_rows(const char* call, const Field& field, int64_t rows, const char* what) {
  if (field.extent[0] < rows) {
    fail(call, "values has ", field.extent[0], " rows but there are ", rows, ' ', what);
  }
  if (field.data == nullptr && rows != 0 && row_bytes(field) != 0) {
    fail(call, "the View for values has no memory");
  }
}

/// Calls `body(Word{})` with a word that values are made of.
template <class Body>
void with_word_of(const Field& field, const Body& body) {
  field.value_alignment % alignof(uint32_t) == 0 ? body(uint32_t{}) : body(std::uint8_t{});
}

/// Words are numbered within a row as they would lie in a row-major View.
template <class Word>
class FieldWords {
 public:
  explicit FieldWords(const Field& field)
      : data_(static_cast<Word*>(field.data)), width_(row_bytes(field) / int64_t{sizeof(Word)}) {
    const int64_t words = field.value_bytes / int64_t{sizeof(Word)};
    row_stride_ = field.stride[0] * words;
    extent_[0] = words;
    stride_[0] = 1;
    for (int axis = field.rank - 1; axis > 0; --axis) {
      const int64_t stride = field.stride[axis] * words;
      if (stride == stride_[last_] * extent_[last_]) {
        extent_[last_] *= field.extent[axis];
      } else {
        extent_[++last_] = field.extent[axis];
        stride_[last_] = stride;
      }
    }
  }

  PLESIO_INLINE int64_t width() const { return width_; }

  PLESIO_INLINE Word& operator()(int64_t row, int64_t word) const {
    int64_t at = row * row_stride_;
    for (int axis = 0; axis < last_; ++axis) {
      at += word % extent_[axis] * stride_[axis];
      word /= extent_[axis];
    }
    return data_[at + word * stride_[last_]];
  }

 private:
  Word* data_;
  int64_t width_;
  int64_t row_stride_;
  int last_ = 0;
  int64_t extent_[Field::max_rank] = {};  // From the fastest axis on, with adjoining ones joined.
  int64_t stride_[Field::max_rank] = {};
};

/// Those of a list, or else consecutive ones.
struct ChosenRows {
  PLESIO_INLINE int64_t operator[](int64_t i) const {
    return list != nullptr ? list[i] : first + i;
  }

  const int32_t* list = nullptr;
  int64_t first = 0;
  int64_t count = 0;
};

template <class Word>
struct MoveWords {
  PLESIO_INLINE void operator()(int64_t i) const {
    Word& word = field(rows[i / field.width()], i % field.width());
    if (packs) {
      packed[i] = word;
    } else {
      word = packed[i];
    }
  }

  FieldWords<Word> field;
  ChosenRows rows;
  Word* packed;
  bool packs;
};

template <class Device>
void move_rows(const Device& device, const Field& field, ChosenRows rows, void* packed,
               bool packs) {
  with_word_of(field, [&]<class Word>(Word) {
    const FieldWords<Word> words(field);
    device.for_each(packs ? "plesio::pack_field" : "plesio::unpack_field",
                    rows.count * words.width(),
                    MoveWords<Word>{words, rows, static_cast<Word*>(packed), packs});
  });
}

template <class Device>
void pack_field(const Device& device, const Field& field, ChosenRows rows, void* packed) {
  move_rows(device, field, rows, packed, true);
}

template <class Device>
void unpack_field(const Device& device, const Field& field, ChosenRows rows, void* packed) {
  move_rows(device, field, rows, packed, false);
}

}  // namespace plesio::detail::mpi
