// The portable kernels that measure pairs. One thread on a host, or one team on a device, takes one
// query and one part of the tile's rows, and keeps a heap for that part.
#pragma once

#include "runtime/portable/device.hpp"
#include "select/heap.hpp"
#include "vectors/sketch.hpp"

namespace plesio::detail::vectors {

/// The products of a tile's sketches. A host stores none, and a direct scan has no bounds either.
struct Products {
  const float* values = nullptr;  // [slot][stride]
  int64_t stride = 0;
  const float* upper_biases = nullptr;
  const QueryBound* bounds = nullptr;
  // In place of all that, a bit for each row that passed.
  const uint32_t* marks = nullptr;  // [slot][stride]
};

/// The first part of each query keeps its heap in `pairs.best`, and the others here.
template <class Scalar>
struct Parts {
  PLESIO_INLINE Entry<Scalar>* extra(int64_t slot, int64_t part, int32_t k) const {
    return heaps + (slot * (count - 1) + part - 1) * k;
  }

  int64_t count = 1;
  Entry<Scalar>* heaps = nullptr;
};

/// The work of one thread or team.
template <class Value>
class Task {
 public:
  using Scalar = Widened<Value>;

  PLESIO_INLINE Task(const Pairs<Value>& pairs, const Parts<Scalar>& parts,
                     const Products& products, int64_t item)
      : pairs_(pairs),
        products_(products),
        slot_(item / parts.count),
        query_(pairs.prepared[slot_]) {
    const int64_t part = item % parts.count;
    rows = query_.rows.within(pairs.rows.span).part(part, parts.count);
    heap = {part == 0 ? pairs.best + slot_ * pairs.k : parts.extra(slot_, part, pairs.k), pairs.k};
  }

  PLESIO_INLINE bool filters() const { return products_.bounds != nullptr; }

  /// Only rows whose product and bias are above this can still count.
  PLESIO_INLINE float threshold() const {
    if (!filters()) return 0;
    const Scalar key = pairs_.collects() ? query_.limit : smaller(query_.limit, heap.worst().key);
    return products_.bounds[slot_].threshold_for_key(key);
  }

  PLESIO_INLINE bool passes(int64_t number, float threshold) const {
    if (products_.marks != nullptr) {
      return (products_.marks[slot_ * products_.stride + number / 32] >> number % 32 & 1) != 0;
    }
    if (!filters()) return true;
    const int64_t column = number - pairs_.rows.span.begin;
    return products_.values[slot_ * products_.stride + column] + products_.upper_biases[column] >
           threshold;
  }

  PLESIO_INLINE int32_t row_at(int64_t number) const {
    return pairs_.row_at(slot_, static_cast<int32_t>(number));
  }

  PLESIO_INLINE int32_t query() const {
    return static_cast<int32_t>(pairs_.queries.span.begin + slot_);
  }

  PLESIO_INLINE bool admits(int32_t row) const { return pairs_.admits(query_, row); }

  /// Returns the row's entry if the heap should be offered it, else padding.
  PLESIO_INLINE Entry<Scalar> judge(int32_t row, Scalar key) const {
    const Entry<Scalar> entry = pairs_.entry(query_, row, key);
    if (!pairs_.collects()) return entry < heap.worst() ? entry : Entry<Scalar>::none();
    if (entry.is_real()) pairs_.template collect<PortableAtomics>(query(), row, entry.key);
    return Entry<Scalar>::none();
  }

  PLESIO_INLINE void offer(int32_t row) const {
    if (!admits(row)) return;
    const Entry<Scalar> entry = judge(row, pairs_.key_of(query(), row));
    if (entry.is_real()) heap.offer(entry);
  }

  RowRange rows;
  Heap<Entry<Scalar>> heap;

 private:
  const Pairs<Value>& pairs_;
  const Products& products_;
  int64_t slot_;
  Query<Scalar> query_;
};

template <class Value>
struct ScanOnHost {
  void operator()(int64_t item) const {
    const Products none{};
    const Task<Value> task(pairs, parts, none, item);
    for (int32_t row = task.rows.begin; row < task.rows.end; ++row) task.offer(row);
  }

  Pairs<Value> pairs;
  Parts<Widened<Value>> parts;
};

template <class Scalar>
struct ClearHeaps {
  PLESIO_INLINE void operator()(int64_t i) const { entries[i] = Entry<Scalar>::none(); }

  Entry<Scalar>* entries;
};

template <class Scalar>
struct JoinHeaps {
  PLESIO_INLINE void operator()(int64_t slot) const {
    const Heap<Entry<Scalar>> heap{best + slot * k, k};
    const int64_t others = (parts.count - 1) * k;
    for (int64_t i = 0; i < others; ++i) heap.offer(parts.extra(slot, 1, k)[i]);
    heap.sort();
  }

  Entry<Scalar>* best;
  Parts<Scalar> parts;
  int32_t k;
};

}  // namespace plesio::detail::vectors
