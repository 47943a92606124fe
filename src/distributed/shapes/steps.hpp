// The steps that send queries about shapes to other ranks, and merge what comes back.
#pragma once

#include <plesio/detail/shapes/reader.hpp>
#include "distributed/routes.hpp"
#include "shapes/rows.hpp"

namespace plesio::detail::mpi::of_shapes {

/// Queries as they travel: `width` vectors each. The second vector of a point holds, as its x, the
/// largest key that still counts.
template <class Scalar>
struct PackedQueries {
  PLESIO_INLINE Vector3<Scalar>* operator[](int64_t row) const { return vectors + row * width; }
  size_t row_bytes() const { return width * sizeof(Vector3<Scalar>); }

  Vector3<Scalar>* vectors = nullptr;
  int width = 2;
};

/// An item is a row, or a position of the tree's own shapes. Its bounds are NaN if it cannot be
/// answered.
template <class Scalar>
struct PackQueries {
  PLESIO_INLINE void operator()(int64_t item) const {
    const bool is_own = form == shapes::QueryForm::self;
    const int32_t row = is_own ? own.indices[item] : static_cast<int32_t>(item);
    shapes::Shape<Scalar> shape = is_own ? own.shape(static_cast<int32_t>(item)) : queries[row];
    const bool can_match =
        form == shapes::QueryForm::points ? shapes::can_answer(shape.at[0]) : trim_query(shape);
    PLESIO_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i < packed.width) packed[row][i] = shape.at[i];
    }
    const Box<Scalar> box = shape.bounds();
    bounds[row][0] = {can_match ? box.low[0] : not_a_number<Scalar>, box.low[1], box.low[2]};
    bounds[row][1] = {box.high[0], box.high[1], box.high[2]};
  }

  shapes::QueryForm form;
  shapes::ShapeTree<Scalar> own;
  shapes::ShapeReader<Scalar> queries;
  PackedQueries<Scalar> packed;
  PackedQueries<Scalar> bounds;
};

template <class Scalar>
struct GatherQueries {
  PLESIO_INLINE void operator()(int64_t item) const {
    leaving[item] = from[rows[item / from.width]][item % from.width];
  }

  PackedQueries<Scalar> from;
  const int32_t* rows;
  Vector3<Scalar>* leaving;
};

struct CountUp {
  PLESIO_INLINE void operator()(int64_t i) const { numbers[i] = static_cast<int32_t>(i); }

  int32_t* numbers;
};

/// One rank's answer to a point. Its key is zero for a shape that holds it.
template <class Scalar>
struct Answer {
  int32_t index;
  Scalar key;
  Scalar point[3];
  Scalar weights[4];
};

/// The results of `closest` or `locate`.
template <class Scalar>
struct AnswerRows : shapes::ShapeRows<Scalar> {
  PLESIO_INLINE Scalar key(int64_t row) const {
    return this->keys != nullptr ? this->keys[row] : this->indices[row] < 0 ? infinity<Scalar> : 0;
  }

  PLESIO_INLINE Answer<Scalar> get(int64_t row) const {
    Answer<Scalar> answer{this->indices[row], key(row), {}, {}};
    for (int c = 0; c < dimensions; ++c) answer.point[c] = this->points[row * dimensions + c];
    for (int i = 0; i < corners; ++i) answer.weights[i] = this->weights[row * corners + i];
    return answer;
  }

  PLESIO_INLINE void set(int64_t row, const Answer<Scalar>& answer, int32_t rank) const {
    ranks[row] = rank;
    this->indices[row] = answer.index;
    if (this->keys != nullptr) this->keys[row] = answer.key;
    for (int c = 0; c < dimensions; ++c) this->points[row * dimensions + c] = answer.point[c];
    this->set_weights(row, corners, answer.weights);
  }

  int dimensions = 0;  // Of `points`.
  int corners = 0;
  int32_t* ranks = nullptr;
};

template <class Scalar>
struct MarkAnswers {
  PLESIO_INLINE void operator()(int64_t row) const {
    found.ranks[row] = found.indices[row] < 0 ? -1 : rank;
  }

  AnswerRows<Scalar> found;
  int32_t rank;
};

/// Gives each point its limit, and as the next y a radius that is surely above it.
template <class Scalar>
struct TightenLimits {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    const Scalar limit =
        smaller(limit_of<Scalar>(radii.given() ? radii.get(row) : radius, rule), found.key(row));
    packed[row][1] = {
        limit, limit < 0 ? -1 : std::sqrt(limit) * Scalar{1 + 0x1p-20} + shapes::shortest<Scalar>};
  }

  AnswerRows<Scalar> found;
  PackedQueries<Scalar> packed;
  double radius;
  Table<float, double> radii;
  RadiusRule rule;
};

template <class Scalar>
struct PackAnswers {
  PLESIO_INLINE void operator()(int64_t row) const { answers[row] = found.get(row); }

  AnswerRows<Scalar> found;
  Answer<Scalar>* answers;
};

/// Keeps the least by (key, rank).
template <class Scalar>
struct MergeAnswers {
  PLESIO_INLINE void operator()(int64_t row) const {
    routes.each_copy(row, [&](int32_t rank, int32_t slot) {
      const Answer<Scalar> answer = answers[slot];
      const Scalar key = found.key(row);
      if (answer.index >= 0 && (answer.key < key || (answer.key == key && rank < found.ranks[row])))
        found.set(row, answer, rank);
    });
  }

  Routes routes;
  const Answer<Scalar>* answers;
  AnswerRows<Scalar> found;
};

/// Sends each query to the owners of the boxes that it has matched among all ranks' boxes, which
/// are numbered rank by rank.
template <class Scalar>
struct BoxRouter {
  template <class Visit>
  PLESIO_INLINE bool operator()(int32_t row, const Visit& visit) const {
    const int32_t skipped = asked != nullptr && asked[row] >= 0 ? owners[asked[row]] : -1;
    // Against a key of zero, only an earlier rank can win.
    const int32_t end =
        found.ranks != nullptr && found.key(row) == 0 ? found.ranks[row] : largest<int32_t>;
    int32_t next = first_rank;
    for (int64_t i = offsets != nullptr ? offsets[row] : row;
         i < (offsets != nullptr ? offsets[row + 1] : row + 1); ++i) {
      const int32_t rank = boxes[i] < 0 ? -1 : owners[boxes[i]];
      if (rank >= next && rank < end && rank != own_rank && rank != skipped) visit(rank);
      next = larger(next, rank + 1);
    }
    return false;
  }

  CloudShape queries;
  const int32_t* owners = nullptr;
  int32_t own_rank = 0;
  const int64_t* offsets = nullptr;  // Null if each query has one box, or -1.
  const int32_t* boxes = nullptr;
  const int32_t* asked = nullptr;  // The box whose owner each query has been to, or -1.
  AnswerRows<Scalar> found = {};   // So far. Empty for a search that wants all.
  int32_t first_rank = 0;
};

}  // namespace plesio::detail::mpi::of_shapes
