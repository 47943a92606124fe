// A ray, its first point in a shape, and the two filters that spare most shapes the exact test.
#pragma once

#include <plesio/detail/shapes/location.hpp>
#include <plesio/detail/shapes/passage.hpp>

namespace plesio::detail::shapes {

/// The points `origin + t * direction`, for t from `t_min` to `t_max`.
template <class Scalar>
struct Ray {
  /// A subnormal component counts as zero, since it has no reciprocal.
  PLESIO_INLINE static Ray of(const Vector3<Scalar>& origin, const Vector3<Scalar>& direction,
                              double t_min, double t_max) {
    const auto rounded = [](double t) {
      // Fast math would drop a plain minimum with the largest number.
      const auto most = opaque<double>(largest<Scalar>);
      return converted<Scalar>(is_below(absolute(t), most) ? absolute(t) : most);
    };
    const auto normal = by_axis([&](int c) {
      return is_below(absolute(direction[c]), by_precision<Scalar>(0x1p-126, 0x1p-1022))
                 ? 0
                 : direction[c];
    });
    return {origin, normal, rounded(t_min), rounded(t_max)};
  }

  PLESIO_INLINE bool can_hit() const {
    return can_answer(origin) && can_answer(direction) && largest_component(direction) != 0;
  }

  Vector3<Scalar> origin;
  Vector3<Scalar> direction;
  Scalar t_min;
  Scalar t_max;
};

template <class Scalar>
struct Hit {
  Scalar t = infinity<Scalar>;
  Scalar weights[4] = {};
  uint32_t shared = 0;  // If it is one point of an edge or a corner, a mask of their corners.
};

/// Whether two shapes are hit in an edge or a corner that they share.
template <class Scalar>
PLESIO_INLINE bool are_one_hit(const Shape<Scalar>& a, uint32_t of_a, const Shape<Scalar>& b,
                               uint32_t of_b) {
  if (of_a == 0 || of_b == 0) return false;
  const auto matches = [&](int i, int j, int k, int l) {
    return is_same(a.at[i], b.at[k]) && is_same(a.at[j], b.at[l]);
  };
  return matches(lowest_bit(of_a), highest_bit(of_a), lowest_bit(of_b), highest_bit(of_b)) ||
         matches(lowest_bit(of_a), highest_bit(of_a), highest_bit(of_b), lowest_bit(of_b));
}

/// A ray that starts inside hits at `t_min`.
template <class Scalar>
PLESIO_RARE Hit<Scalar> hit_on(const Shape<Scalar> shape, const Ray<Scalar> ray) {
  const Passage passage = passage_through(shape.widened(), vector_cast<double>(ray.origin),
                                          vector_cast<double>(ray.direction), tolerance_of<Scalar>);
  const Passage::End& enter = passage.enter;
  const Passage::End& exit = passage.exit;
  const Scalar t = absolute(opaque(larger(ray.t_min, converted<Scalar>(enter.t))));  // Never -0.
  if (!passage.exists || exit.t < 0 || converted<Scalar>(exit.t) < t || t > ray.t_max) return {};

  Hit<Scalar> hit{
      t, {}, enter.t == exit.t && bit_count(enter.corners) < shape.corners() ? enter.corners : 0};
  const double inside = minus(converted<double>(ray.t_min), enter.t);
  const double share = clamp(per_length(inside, minus(exit.t, enter.t)), 0.0, 1.0);
  for (int i = 0; i < shape.corners(); ++i) {
    const double change = minus(exit.weights[i], enter.weights[i]);
    hit.weights[i] = converted<Scalar>(plus(enter.weights[i], product(share, change)));
  }
  return hit;
}

/// The same, for a ray that is known to pierce the interior of a triangle within its range.
template <class Scalar>
PLESIO_INLINE Hit<Scalar> hit_on_face(const Shape<Scalar>& triangle, const Ray<Scalar>& ray) {
  const Shape<double> wide = triangle.widened();
  const Position origin = vector_cast<double>(ray.origin);
  const Position direction = vector_cast<double>(ray.direction);
  Proportions found;
  PLESIO_UNROLL
  for (int k = 0; k < 3; ++k)
    found.set(k, share_across(wide.at[(k + 1) % 3], wide.at[(k + 2) % 3], origin, direction));
  double weights[4];
  found.normalize(weights);
  const double t =
      time_to_plane(wide.at[0], wide.at[1], wide.at[2], origin, direction, tolerance_of<Scalar>);
  return {converted<Scalar>(t),
          {converted<Scalar>(weights[0]), converted<Scalar>(weights[1]),
           converted<Scalar>(weights[2])}};
}

/// A ray against boxes. It errs toward a hit and a lesser t, by more than the error of any t.
template <class Scalar>
struct Slabs {
  PLESIO_INLINE static Slabs of(const Ray<Scalar>& ray) {
    constexpr auto margin = by_precision<Scalar>(0x1p-20, 0x1p-36);
    Slabs slabs{.t_min = ray.t_min};
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      const bool stays = ray.direction[c] == 0;
      const Scalar inverse = quotient<Scalar>(1, stays ? 1 : ray.direction[c]);
      slabs.origin[c] = ray.origin[c];
      slabs.to_near[c] = stays ? largest<Scalar> : product(inverse, 1 - margin);
      slabs.to_far[c] = stays ? 0 : product(inverse, 1 + margin);
      slabs.far_bits[c] = stays ? bit_cast<Bits<Scalar>>(largest<Scalar>) : 0;
    }
    return slabs;
  }

  /// Infinite for a miss. No side of the box may be -0.
  PLESIO_INLINE Scalar enter(const Box<Scalar> box) const {
    return enter_sides([&](bool is_high, int c) { return is_high ? box.high[c] : box.low[c]; });
  }

  template <class Side>
  PLESIO_INLINE Scalar enter_sides(const Side& side) const {
    const auto to_side = [&](int c, bool is_far) {
      return minus(side((to_near[c] < 0) != is_far, c), origin[c]);
    };
    const auto near = by_axis([&](int c) { return product(to_side(c, false), to_near[c]); });
    const auto far = by_axis([&](int c) {
      return bit_cast<Scalar>(bit_cast<Bits<Scalar>>(product(to_side(c, true), to_far[c])) |
                              far_bits[c]);
    });
    Scalar t = greater(t_min, greater(near.x, greater(near.y, near.z)));
#if !defined(PLESIO_CONTRACTION_OFF)
    t = absolute(opaque(t));  // Fast math may prefer -0 to 0, and a cursor orders by bits.
#endif
    return t <= lesser(far.x, lesser(far.y, far.z)) ? t : infinity<Scalar>;
  }

  Scalar t_min;
  Scalar origin[3];
  Scalar to_near[3];
  Scalar to_far[3];
  Bits<Scalar> far_bits[3];  // They turn ±0 into ±largest, where 0 * infinity would give NaN.
};

/// A triangle in a sheared frame, in which a ray is the third axis.
template <class Scalar>
struct ShearedTriangle {
  PLESIO_INLINE ShearedTriangle(const Vector3<Scalar>& a, const Vector3<Scalar>& b,
                                const Vector3<Scalar>& c)
      : shares{b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x},
        depths{a.z, b.z, c.z} {
    // With a rounding of e, an x or a y is off by at most e (4 depth + 2 width). That moves a share
    // by 4 times as much times the width, and by its own square.
    const auto size = by_axis([&](int i) {
      return largest_component(Vector3<Scalar>{a[i], b[i], c[i]});
    });
    const Scalar width = greater(size.x, size.y);
    drift = (size.z + width) * by_precision<Scalar>(0x1p-19, 0x1p-48);
    error = (width + drift) * drift + by_precision<Scalar>(0x1p-120, 0x1p-1000);
  }

  /// Whether the line crosses its interior.
  PLESIO_INLINE Guess guess() const {
    return guess_from(lesser(shares.x, lesser(shares.y, shares.z)),
                      greater(shares.x, greater(shares.y, shares.z)), error);
  }

  /// Around the t of any point that it has in common with the line, which takes `pace` for a unit
  /// of depth.
  PLESIO_INLINE Interval<Scalar> times(Scalar pace) const {
    const Scalar to_b = depths.y - depths.x;
    const Scalar to_c = depths.z - depths.x;
    const bool crosses = guess() == Guess::yes;
    const Scalar inverse = crosses ? rough_inverse(shares.x + shares.y + shares.z) : 0;
    const Scalar t =
        pace * (depths.x + product(shares.y, inverse) * to_b + product(shares.z, inverse) * to_c);
    const Scalar doubt = inverse != 0 ? product(8 * error, absolute(inverse)) : 1;
    const Scalar room = absolute(pace) * (doubt * (absolute(to_b) + absolute(to_c)) + drift) +
                        by_precision<Scalar>(0x1p-120, 0x1p-1000);
    return {t - room, t + room};
  }

  Vector3<Scalar> shares;
  Vector3<Scalar> depths;
  Scalar drift;
  Scalar error;  // Of a share.
};

template <class Scalar>
struct Shear {
  PLESIO_INLINE static Shear of(const Ray<Scalar>& ray) {
    const int longest = longest_axis(ray.direction);
    Shear shear{.pace = quotient<Scalar>(1, ray.direction[longest])};
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      shear.axes[c] = (longest + 1 + c) % 3;
      shear.origin[c] = ray.origin[shear.axes[c]];
      if (c < 2) shear.slopes[c] = quotient(ray.direction[shear.axes[c]], ray.direction[longest]);
    }
    return shear;
  }

  /// The triangle with `coordinate(corner, axis)`.
  template <class Coordinate>
  PLESIO_INLINE ShearedTriangle<Scalar> operator()(const Coordinate& coordinate) const {
    const auto sheared = [&](int corner) {
      const auto v = by_axis([&](int c) { return minus(coordinate(corner, axes[c]), origin[c]); });
      return Vector3<Scalar>{v.x - slopes[0] * v.z, v.y - slopes[1] * v.z, v.z};
    };
    return {sheared(0), sheared(1), sheared(2)};
  }

  Scalar pace;
  int axes[3];
  Scalar origin[3];
  Scalar slopes[2];
};

}  // namespace plesio::detail::shapes
