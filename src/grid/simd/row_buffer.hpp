// What a CPU does with the rows of a team's tasks. It stores whole batches, and so collects them
// where there is room past a row's end.
#pragma once

#include <algorithm>
#include <atomic>

#include "grid/rows.hpp"

namespace plesio::detail::pairs {

class RowBuffer {
  using Batch = Candidates<true>;

 public:
  /// A walk's sink.
  template <class Lanes>
  struct Sink {
    void take(const Batch& batch, Image image) const {
      const size_t size = buffer.size_;
      if (buffer.has_images_) std::fill_n(buffer.images_ + size, Batch::size, image);
      buffer.size_ = size + Lanes::pack(batch.is_pair, batch.index, buffer.indices_ + size);
      if (buffer.size_ > capacity - Batch::size) buffer.spill();
    }

    RowBuffer& buffer;
  };

  /// Each task, in ascending order, lies between these two. That includes those without a row.
  virtual void begin(int64_t number, const Task& task, int32_t row) = 0;
  virtual void end(int64_t number, int32_t row) = 0;

 protected:
  static constexpr size_t capacity = 4096;

  RowBuffer(const RowJob& job, bool has_images) : job_(job), has_images_(has_images) {}
  ~RowBuffer() = default;

  virtual void spill() = 0;

  const RowJob& job_;
  bool has_images_;
  size_t size_ = 0;
  int32_t indices_[capacity];
  Image images_[capacity];
};

/// Counts rows, and moves those that fit to `job.recording`. All teams share `recorded`, the
/// entries that are taken there.
class RowRecorder final : public RowBuffer {
 public:
  RowRecorder(const RowJob& job, int64_t first_task, std::atomic<int64_t>& recorded)
      : RowBuffer(job, job.recording.images != nullptr),
        recorded_(recorded),
        first_held_(first_task) {}

  void begin(int64_t number, const Task& task, int32_t row) override;
  void end(int64_t number, int32_t row) override;

  /// Records the tasks before this one.
  void flush(int64_t end_task);

 private:
  void spill() override;

  std::atomic<int64_t>& recorded_;
  int64_t first_held_;
  size_t row_start_ = 0;
  int64_t spilled_ = 0;
};

class RowWriter final : public RowBuffer {
 public:
  explicit RowWriter(const RowJob& job) : RowBuffer(job, job.rows.images != nullptr) {}

  void begin(int64_t number, const Task& task, int32_t row) override;
  void end(int64_t number, int32_t row) override;

  /// Returns false if the task was not recorded.
  bool replay(int64_t number, const Task& task, int32_t row);

 private:
  void spill() override;

  Slot slot_ = {};
  int64_t written_ = 0;
};

}  // namespace plesio::detail::pairs
