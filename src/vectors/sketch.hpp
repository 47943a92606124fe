// The filter's arithmetic and its rounding bound, which docs/vectors.md proves.
//
// A sketch is a vector moved to the data's center, scaled, and rounded to half or float. Each query
// has an `offset` and a `factor` > 0 that turn a pair's exact key into its closeness,
// offset - factor * key. For the product p of the two sketches, summed in any order,
//
//     p + lower bias of the row - slack of the query  <  closeness
//     p + upper bias of the row + slack of the query  >  closeness.
//
// A vector that is out of a sketch's range is "wild": it gets infinite biases or slack, so that all
// its pairs are measured.
#pragma once

#include <cmath>

#include "vectors/pairs.hpp"

namespace plesio::detail::vectors {

/// Beyond this, second-order terms would outgrow the bound.
inline constexpr int most_sketched_dimensions = 1 << 16;

/// Scaling brings a typical norm near this: 2¹¹ times below the largest that a sketch holds.
inline constexpr double typical_norm = 16;
inline constexpr double largest_norm = 0x1p15;

/// Tensor cores take half sketches this many components at a time.
inline constexpr int half_sketch_step = 64;

inline int half_sketch_width(int dimensions) {
  return static_cast<int>(divide_up(dimensions, half_sketch_step)) * half_sketch_step;
}

/// Sketches as rows of `width` values, zero past the last dimension. With a width of 0, only
/// biases are kept.
template <class Low>
struct Sketches {
  PLESIO_INLINE Low& at(int64_t slot, int64_t c) const { return values[slot * stride + c * step]; }

  Low* values = nullptr;
  int64_t stride = 0;
  int64_t step = 1;
  int width = 0;
};

template <class Low>
struct RowSketches : Sketches<Low> {
  /// Those from `slot` on.
  RowSketches from(int64_t slot) const {
    return {{this->values + slot * this->stride, this->stride, this->step, this->width},
            upper + slot,
            lower + slot};
  }

  float* upper = nullptr;
  float* lower = nullptr;  // Optional.
};

struct QueryBound {
  PLESIO_INLINE static QueryBound wild() { return {0, 1, infinity<double>}; }

  PLESIO_INLINE bool is_wild() const { return !is_finite(slack); }

  /// Each pair whose key is at most `key` has p + upper bias above this.
  PLESIO_INLINE float threshold_for_key(double key) const {
    return below(offset - factor * key - slack);
  }

  /// So has each pair that is at least as good as one with p + lower bias = `reached`.
  PLESIO_INLINE float threshold_for_product(float reached) const {
    return below(reached - 2 * slack);
  }

  double offset;
  double factor;
  double slack;

 private:
  /// Finite, so that rows with a bias of -infinity never pass. NaN becomes the lowest.
  PLESIO_INLINE static float below(double value) {
    const double bounded = clamp(value, -0x1p127, 0x1p127);
    return static_cast<float>(bounded - std::fabs(bounded) * 0x1p-22);
  }
};

/// Makes sketches in a frame: `dimensions` coordinates of the center, then a power-of-two scale.
template <class Scalar, class Low>
struct Sketcher {
  /// The frames of a batch follow each other.
  PLESIO_INLINE Sketcher of_cloud(int64_t cloud) const {
    return {frame + cloud * (dimensions + 1), dimensions, metric};
  }

  /// The components of a vector in the frame.
  template <class Value>
  struct Placed {
    PLESIO_INLINE Scalar operator()(int64_t c) const { return at(values[c], center[c]); }

    PLESIO_INLINE Scalar at(Value value, Scalar middle) const {
      return product(product(widen(value), weight) - middle, scale);
    }

    const Value* values;
    const Scalar* center;
    Scalar weight;
    Scalar scale;
  };

  template <class Value>
  PLESIO_INLINE Placed<Value> placed(const Value* values, Scalar squared_norm) const {
    return {values, frame, metric == Metric::cosine ? 1 / std::sqrt(squared_norm) : 1, scale()};
  }

  struct Biases {
    float upper = infinity<float>;
    float lower = -infinity<float>;
  };

  /// Of a finite row with this squared `length` in the frame.
  PLESIO_INLINE Biases biases_of(double length, Scalar squared_norm) const {
    if (!is_tame(length, squared_norm)) return {};
    const double bias = metric == Metric::inner_product ? 0 : -length / 2;
    return {static_cast<float>(bias + slack(length)), static_cast<float>(bias - slack(length))};
  }

  template <class Lanes, class Value>
  PLESIO_INLINE void sketch_row(const Lanes& lanes, const Value* row, Scalar squared_norm,
                                const RowSketches<Low>& out, int64_t slot) const {
    const double length = write(lanes, out, slot, placed(row, squared_norm));
    Biases biases = biases_of(length, squared_norm);
    if (!is_finite(biases.upper) && !all_finite(lanes, row, dimensions))
      biases.upper = biases.lower;
    if (!lanes.leads()) return;
    out.upper[slot] = biases.upper;
    if (out.lower != nullptr) out.lower[slot] = biases.lower;
  }

  template <class Lanes>
  PLESIO_INLINE QueryBound sketch_query(const Lanes& lanes, const Scalar* query,
                                        Scalar squared_norm, const Sketches<Low>& out,
                                        int64_t slot) const {
    if (metric == Metric::inner_product) return sketch_direction(lanes, query, out, slot);
    const double length = write(lanes, out, slot, placed(query, squared_norm));
    if (!is_tame(length, squared_norm)) return QueryBound::wild();
    const double area = static_cast<double>(scale()) * scale();
    if (metric == Metric::squared_l2) {
      return {length / 2, area / 2, slack(length) + area * underflow()};
    }
    // Between unit vectors, the squared distance is 2 + 2 * key.
    return {length / 2 - area, area, slack(length) + area * 5 * summation_error()};
  }

  const Scalar* frame;
  int dimensions;
  Metric metric;

 private:
  PLESIO_INLINE Scalar scale() const { return frame[dimensions]; }

  /// One vector's share of the error of a product, from its squared `length` in the frame.
  PLESIO_INLINE double slack(double length) const {
    const double rounding = std::is_same_v<Low, Half> ? 0x1p-10 : 0;
    return (rounding + (dimensions + 32) * 3 * 0x1p-22) * length / 2 + dimensions * 0x1p-30;
  }

  /// Of an exact sum in float, relative to the sum of its terms' magnitudes.
  PLESIO_INLINE double summation_error() const { return (dimensions / 32.0 + 9) * 0x1p-24; }

  /// What an exact sum can lose to subnormal terms.
  PLESIO_INLINE double underflow() const {
    return dimensions * (std::is_same_v<Scalar, float> ? 0x1p-149 : 0x1p-1022);
  }

  PLESIO_INLINE static bool fits(double length) { return length <= largest_norm * largest_norm; }

  PLESIO_INLINE bool is_tame(double length, Scalar squared_norm) const {
    return fits(length) && (metric != Metric::cosine || is_moderate(squared_norm));
  }

  /// Returns the squared length. What does not fit is written as zeros, to keep products finite.
  template <class Lanes, class Component>
  PLESIO_INLINE double write(const Lanes& lanes, const Sketches<Low>& out, int64_t slot,
                             const Component& component) const {
    const double length = lanes.sum(dimensions, [&](int64_t c) { return square(component(c)); });
    const int kept = fits(length) ? smaller(dimensions, out.width) : 0;
    lanes.each(kept, [&](int64_t c) { out.at(slot, c) = Low(static_cast<float>(component(c))); });
    lanes.each(out.width - kept, [&](int64_t c) { out.at(slot, kept + c) = Low(0.0F); });
    return length;
  }

  /// An inner product ranks rows alike for every length of the query, and the center adds the same
  /// to all of them. So the query is only brought to the typical norm.
  template <class Lanes>
  PLESIO_INLINE QueryBound sketch_direction(const Lanes& lanes, const Scalar* query,
                                            const Sketches<Low>& out, int64_t slot) const {
    const auto wide = [&](int64_t c) { return static_cast<double>(query[c]); };
    const auto central = [&](int64_t c) { return wide(c) * frame[c]; };
    const double norm =
        std::sqrt(lanes.sum(dimensions, [&](int64_t c) { return square(wide(c)); }));
    const double shift = lanes.sum(dimensions, central);
    const double reach = lanes.sum(dimensions, [&](int64_t c) { return std::fabs(central(c)); });
    const double weight = typical_norm / norm;
    const double length =
        write(lanes, out, slot, [&](int64_t c) { return static_cast<Scalar>(wide(c) * weight); });
    const bool may_overflow = !(reach + norm * largest_norm / scale() < 0x1p126);
    if (!fits(length) || may_overflow) return QueryBound::wild();
    const double factor = weight * scale();
    return {-factor * shift, factor,
            slack(length) + factor * (summation_error() * reach + underflow())};
  }
};

/// Sketches `rows` into `out`, from its first slot on.
template <class Value, class Low>
struct SketchRows {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t slot) const {
    const int64_t row = rows.span.begin + slot;
    const int32_t cloud = partition_point(
        0, clouds - 1, [&](int32_t c) { return segments[c + 1].rows.begin <= row; });
    sketcher.of_cloud(cloud).sketch_row(
        lanes, rows[row], squared_norms != nullptr ? squared_norms[row] : 1, out, slot);
  }

  Sketcher<Widened<Value>, Low> sketcher;
  Rows<Value> rows;
  const float* squared_norms;
  RowSketches<Low> out;
  const Segment* segments = nullptr;
  int32_t clouds = 1;
};

}  // namespace plesio::detail::vectors
