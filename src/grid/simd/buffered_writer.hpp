#pragma once

#include "grid/rows.hpp"

namespace plesio::detail::pairs {

/// For a CPU, which stores whole batches and so needs room past a row's end.
template <class Lanes>
class BufferedWriter : public SingleLane {
  using Batch = Candidates<true>;

 public:
  explicit BufferedWriter(const Slot& slot) : slot_(slot) {}

  void take(const Batch& batch, Image image) {
    if (slot_.images != nullptr) {
      for (int k = 0; k < Batch::size; ++k) images_[pending_ + k] = image;
    }
    pending_ += Lanes::pack(batch.is_pair, batch.index, indices_ + pending_);
    if (pending_ > capacity - Batch::size) flush();
  }

  int64_t finish() {
    flush();
    slot_.pad(written_);
    return written_;
  }

 private:
  static constexpr size_t capacity = 256;

  void flush() {
    const int64_t fitting = smaller<int64_t>(pending_, slot_.room - written_);
    copy(indices_, fitting, slot_.indices);
    if (slot_.images != nullptr) copy(images_, fitting, slot_.images);
    written_ += static_cast<int64_t>(pending_);
    pending_ = 0;
  }

  template <class T>
  void copy(const T* from, int64_t count, T* row) const {
    for (int64_t k = 0; k < count; ++k) row[(written_ + k) * slot_.step] = from[k];
  }

  Slot slot_;
  int64_t written_ = 0;
  size_t pending_ = 0;
  int32_t indices_[capacity];
  Image images_[capacity];
};

}  // namespace plesio::detail::pairs
