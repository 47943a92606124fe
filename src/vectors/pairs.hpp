// The exact answer: which pairs of a query and a row count, and how they rank. Every kernel's
// verdict on a pair comes from here.
#pragma once

#include <plesio/detail/search/candidate.hpp>
#include <plesio/vector_options.hpp>
#include "runtime/arrays.hpp"
#include "vectors/cosine.hpp"
#include "vectors/probed_rows.hpp"

namespace plesio::detail::vectors {

/// A pair's key is its squared distance or minus its score, so that smaller is always better.
template <class Scalar>
using Entry = Candidate<Scalar, int64_t>;

/// One cloud of a batch: its queries meet only its rows.
struct Segment {
  RowRange queries;
  RowRange rows;
};

template <class Scalar>
struct Query {
  RowRange rows;        // As `Pairs::row_at` takes them. Empty if it can have no neighbors.
  int32_t self;         // The row that it must not get, or -1.
  Scalar limit;         // The largest key that counts.
  Scalar squared_norm;  // For cosine only.
};

class AllowedIds {
 public:
  AllowedIds() = default;
  explicit AllowedIds(const Array& words)
      : words_(words), count_(words.given() ? words.extent[0] : -1) {}

  PLESIO_INLINE bool restricts() const { return count_ >= 0; }

  PLESIO_INLINE bool contains(int64_t id) const {
    if (!restricts()) return true;
    const int64_t word = id >> (words_.wide ? 6 : 5);
    return id >= 0 && word < count_ && (words_[word] >> (id & (words_.wide ? 63 : 31)) & 1) != 0;
  }

 private:
  Integers words_;
  int64_t count_ = -1;
};

/// The matches of a range search, in no order. `count` goes on past `capacity`.
struct Matched {
  uint64_t* pairs = nullptr;  // The query in the high half, the row in the low.
  float* keys = nullptr;
  int64_t* count = nullptr;
  int64_t capacity = 0;
};

/// One tile of a search: some queries, some rows, and where their pairs go.
template <class Value>
struct Pairs {
  using Scalar = Widened<Value>;

  /// Arrays of the tile hold query q at this place.
  PLESIO_INLINE int64_t slot(int32_t q) const { return q - queries.span.begin; }

  PLESIO_INLINE bool collects() const { return matched.count != nullptr; }

  PLESIO_INLINE int32_t row_at(int64_t slot, int32_t number) const {
    return probed.given() ? probed.row(slot, number) : number;
  }

  PLESIO_INLINE float squared_norm_of(int32_t row) const {
    return squared_norms != nullptr ? squared_norms[row] : 1;
  }

  /// `sum` is over the squared differences or, for the other metrics, the products.
  PLESIO_INLINE Scalar key_from(Scalar sum, int32_t q, int32_t row) const {
    if (metric == Metric::squared_l2) return sum;
    if (metric == Metric::inner_product) return -sum;
    const Scalar own = prepared[slot(q)].squared_norm;
    const Scalar other = squared_norms[row];
    if (is_moderate(own) && is_moderate(other)) return -cosine_from(sum, own, other);
    if (own == 0 || other == 0) return -Scalar{0};
    return -cosine_in_double(queries[q], rows[row], dimensions);
  }

  /// The key of one pair, by one thread.
  PLESIO_INLINE Scalar key_of(int32_t q, int32_t row) const {
    const Scalar* a = queries[q];
    const Value* b = rows[row];
    const Scalar sum =
        metric == Metric::squared_l2
            ? OneLane{}.sum(dimensions, [&](int64_t c) { return square(a[c] - widen(b[c])); })
            : OneLane{}.sum(dimensions, [&](int64_t c) { return product(a[c], widen(b[c])); });
    return key_from(sum, q, row);
  }

  PLESIO_INLINE bool admits(const Query<Scalar>& query, int32_t row) const {
    return row != query.self && (!allowed.restricts() || allowed.contains(ids[row]));
  }

  /// Padding if the key overflowed or is beyond the query's limit.
  PLESIO_INLINE Entry<Scalar> entry(const Query<Scalar>& query, int32_t row, Scalar key) const {
    if (!(key <= query.limit && is_finite(key))) return Entry<Scalar>::none();
    return {ids != nullptr ? ids[row] : row - query.rows.begin, key};
  }

  template <class Atomics>
  PLESIO_INLINE void collect(int32_t q, int32_t row, Scalar key) const {
    const int64_t place = Atomics::add(matched.count, int64_t{1});
    if (place >= matched.capacity) return;
    matched.pairs[place] = static_cast<uint64_t>(q) << 32 | static_cast<uint32_t>(row);
    matched.keys[place] = static_cast<float>(key);
  }

  Rows<Scalar> queries;
  Rows<Value> rows;
  int dimensions = 0;
  Metric metric = Metric::squared_l2;
  const Query<Scalar>* prepared = nullptr;  // [slot]
  const float* squared_norms = nullptr;
  const int64_t* ids = nullptr;  // Without them, a row's id is its place in its cloud.
  AllowedIds allowed;
  ProbedRows probed;  // If queries meet only some lists of rows.

  // Either the k best of each query are kept, or all matches are collected.
  int32_t k = 0;
  Entry<Scalar>* best = nullptr;  // [slot][k]
  Matched matched;
};

}  // namespace plesio::detail::vectors
