#include "tool/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace plesio::tool {
namespace {

// The neighbors within 2^10 times a vector's error. The share of neighbors that rounding reorders
// is of the order of the error over their distance.
class Crowd {
 public:
  explicit Crowd(const Rounding& rounding)
      : reach_squared_(0x1p20 * rounding.error * rounding.error) {}

  double reach_squared() const { return reach_squared_; }

  // Copies count once, and those of the vector itself not at all.
  void add(double squared_distance) {
    if (squared_distance > 0 && squared_distance < reach_squared_) seen_.insert(squared_distance);
  }

  // One near twin is no crowd: either of the two is as good an answer.
  bool is_dense() const { return seen_.size() >= 3; }

 private:
  double reach_squared_;
  std::set<double> seen_;
};

// A lone outlier, or a small clump, does not condemn the table.
std::optional<Rounding> judge(std::span<const Rounding> sample, const std::vector<Crowd>& crowds) {
  const auto dense = std::ranges::count_if(crowds, &Crowd::is_dense);
  if (8 * dense <= std::ssize(crowds)) return std::nullopt;
  return sample[std::ranges::find_if(crowds, &Crowd::is_dense) - crowds.begin()];
}

// Stops once it reaches `limit`, as nearly every pair does at its first component.
double squared_distance(std::span<const double> a, std::span<const double> b, double limit) {
  double sum = 0;
  for (std::size_t c = 0; c < a.size() && sum < limit; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

}  // namespace

std::optional<std::size_t> find_overflow(const Cloud<double>& vectors) {
  const auto found = std::ranges::find_if(vectors.values, [](double x) {
    return std::isfinite(x) && std::abs(x) > std::numeric_limits<float>::max();
  });
  if (found == vectors.values.end()) return std::nullopt;
  return static_cast<std::size_t>(found - vectors.values.begin()) / vectors.dimensions;
}

std::vector<Rounding> sample_roundings(const Cloud<double>& vectors) {
  const std::size_t count = std::min<std::size_t>(vectors.size(), 64);
  std::vector<Rounding> sample;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = (2 * i + 1) * vectors.size() / (2 * count);
    double sum = 0;
    for (const double x : vectors[row]) {
      const double error = x - static_cast<float>(x);
      sum += error * error;
    }
    if (std::isfinite(sum)) sample.push_back({row, std::sqrt(sum)});
  }
  return sample;
}

std::optional<Rounding> find_lost_detail(const Cloud<double>& vectors) {
  const std::vector<Rounding> sample = sample_roundings(vectors);
  std::vector<Crowd> crowds(sample.begin(), sample.end());
  for (std::size_t row = 0; row < vectors.size(); ++row) {
    for (std::size_t i = 0; i < sample.size(); ++i) {
      Crowd& crowd = crowds[i];
      if (crowd.is_dense()) continue;
      crowd.add(squared_distance(vectors[sample[i].row], vectors[row], crowd.reach_squared()));
    }
  }
  return judge(sample, crowds);
}

std::optional<Rounding> find_lost_detail(std::span<const Rounding> sample,
                                         const Cloud<float>& squared_distances) {
  std::vector<Crowd> crowds(sample.begin(), sample.end());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    for (const float squared : squared_distances[i]) crowds[i].add(squared);
  }
  return judge(sample, crowds);
}

}  // namespace plesio::tool
