#include "grid/simd/row_buffer.hpp"

namespace plesio::detail::pairs {
namespace {

/// Writes entries from the slot's `first` on.
inline void write(const Slot& slot, int64_t first, int64_t count, const int32_t* indices,
                  const Image* images) {
  const int64_t fitting = smaller(count, slot.room - first);
  const auto copy = [&](const auto* from, auto* row) {
    if (slot.step == 1) {
      std::copy_n(from, fitting, row + first);
    } else {
      for (int64_t k = 0; k < fitting; ++k) row[(first + k) * slot.step] = from[k];
    }
  };
  if (fitting > 0) copy(indices, slot.indices);
  if (fitting > 0 && slot.images != nullptr) copy(images, slot.images);
}

}  // namespace

void RowRecorder::begin(int64_t /*number*/, const Task& /*task*/, int32_t /*row*/) {
  row_start_ = size_;
  spilled_ = 0;
}

void RowRecorder::spill() {
  spilled_ += static_cast<int64_t>(size_ - row_start_);
  size_ = row_start_;
}

void RowRecorder::end(int64_t number, int32_t row) {
  const int64_t count = spilled_ + static_cast<int64_t>(size_ - row_start_);
  if (job_.parts != nullptr) {
    job_.set_part(number, count);
  } else if (row < job_.rows.count) {
    job_.set_count(row, saturated(count));
  }
  const Recording& recording = job_.recording;
  if (recording.starts == nullptr || spilled_ != 0) size_ = row_start_;
  if (recording.starts == nullptr) return;
  recording.starts[number] = spilled_ == 0 ? static_cast<int64_t>(row_start_) : Recording::missing;
  if (size_ > capacity / 4) flush(number + 1);
}

void RowRecorder::flush(int64_t end_task) {
  const Recording& recording = job_.recording;
  if (recording.starts == nullptr) return;
  const auto size = static_cast<int64_t>(size_);
  const int64_t first = recorded_.fetch_add(size, std::memory_order_relaxed);
  const bool fits = first + size <= recording.capacity;
  if (fits) std::copy_n(indices_, size, recording.indices + first);
  if (fits && has_images_) std::copy_n(images_, size, recording.images + first);
  for (; first_held_ < end_task; ++first_held_) {
    int64_t& start = recording.starts[first_held_];
    start = fits && start != Recording::missing ? first + start : Recording::missing;
  }
  size_ = 0;
}

void RowWriter::begin(int64_t number, const Task& task, int32_t row) {
  slot_ = row < job_.rows.count ? slot_of<false>(job_, number, task, row) : Slot{};
  written_ = 0;
}

void RowWriter::spill() {
  write(slot_, written_, static_cast<int64_t>(size_), indices_, images_);
  written_ += static_cast<int64_t>(size_);
  size_ = 0;
}

void RowWriter::end(int64_t /*number*/, int32_t row) {
  spill();
  slot_.pad(written_);
  if (job_.rows.is_padded() && job_.parts == nullptr && row < job_.rows.count) {
    job_.rows.counts[row] = saturated(written_);
  }
}

bool RowWriter::replay(int64_t number, const Task& task, int32_t row) {
  const Recording& recording = job_.recording;
  if (recording.starts == nullptr || recording.starts[number] == Recording::missing) return false;
  if (row >= job_.rows.count) return true;
  const int64_t start = recording.starts[number];
  const Slot slot = slot_of<false>(job_, number, task, row);
  const int64_t count =
      job_.parts != nullptr ? job_.parts[number + 1] - job_.parts[number] : job_.rows.counts[row];
  write(slot, 0, count, recording.indices + start,
        has_images_ ? recording.images + start : nullptr);
  slot.pad(count);
  return true;
}

}  // namespace plesio::detail::pairs
