#pragma once

#include <cmath>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

/// A squared radius that holds a query's k neighbors some 95 times in 100. It learns from earlier
/// queries what multiple of a `scale` they needed, in leading bits, which are nearly logarithms.
template <class Scalar>
class RadiusGuess {
 public:
  bool is_known() const { return is_known_; }

  /// Whether the needs vary much more than they would among random points.
  bool is_poor(int32_t k) const { return 2 * deviation_ > 5 * deviation_by_chance(k); }

  Scalar limit(Scalar scale) const {
    constexpr int low_bits = 8 * sizeof(Scalar) - 32;
    const int64_t high =
        clamp<int64_t>(high_word(scale) + mean_ + 2 * deviation_, 0, high_word(largest<Scalar>));
    return bit_cast<Scalar>((static_cast<Bits<Scalar>>(high + 1) << low_bits) - 1);
  }

  void note(Scalar needed, Scalar scale) {
    const int64_t multiple = int64_t{high_word(needed)} - high_word(scale);
    sum_ += multiple;
    deviations_ += std::abs(multiple - mean_);
    ++noted_;
  }

  /// Takes in what has been noted.
  void learn(int32_t k) {
    if (noted_ == 0) return;
    mean_ += (sum_ / noted_ - mean_) / (is_known_ ? 2 : 1);
    deviation_ = is_known_ ? (3 * deviation_ + deviations_ / noted_) / 4 : deviation_by_chance(k);
    sum_ = deviations_ = noted_ = 0;
    is_known_ = true;
  }

 private:
  static int64_t deviation_by_chance(int32_t k) {
    const double doubling = high_word(Scalar{2}) - high_word(Scalar{1});
    return static_cast<int64_t>(0.8 * doubling / std::sqrt(smaller(k, 64)));
  }

  bool is_known_ = false;
  int64_t mean_ = 0;
  int64_t deviation_ = 0;
  int64_t sum_ = 0;
  int64_t deviations_ = 0;
  int64_t noted_ = 0;
};

/// Where the density is even, one radius serves all queries. Elsewhere each has a scale of its own,
/// which takes time to find and is noisy.
template <class Scalar>
struct RadiusGuesses {
  RadiusGuess<Scalar> even;
  RadiusGuess<Scalar> local;
};

}  // namespace plesio::detail
