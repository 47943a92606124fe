#include "vectors/scale.hpp"

#include <algorithm>
#include <iomanip>
#include <vector>

#include "runtime/errors.hpp"

namespace plesio::detail::vectors {
namespace {

/// Vectors up to 8 times as long as this are still at a finite squared distance.
constexpr double longest_typical = 0x1p60;
/// Neighbors 1,000 times closer than this still have a squared distance with 17 good bits.
constexpr double shortest_typical = 0x1p-56;
/// Of the distance between vectors: half then keeps 6 of its 11 bits to tell them apart.
constexpr double most_blur = 0x1p-6;

/// The positive values among some, since zero vectors and duplicates say nothing of the scale.
class Positives {
 public:
  Positives(const double* begin, const double* end) {
    std::copy_if(begin, end, std::back_inserter(sorted_), [](double value) { return value > 0; });
    std::ranges::sort(sorted_);
  }

  size_t size() const { return sorted_.size(); }
  double lower_median() const { return sorted_.empty() ? 0 : sorted_[(size() - 1) / 2]; }
  double upper_median() const { return sorted_.empty() ? 0 : sorted_[size() / 2]; }

 private:
  std::vector<double> sorted_;
};

/// The distance that the new rows' rounding is compared with: among all rows or from the new ones,
/// whichever is larger, so that a lone outlier and a lone near-duplicate both pass.
double distance_before_rounding(const GaugedRows& gauged, const Gauges& gauges) {
  std::vector<double> distances(gauges.distances, gauges.distances + gauged.count);
  for (int i = gauged.old_count; i < gauged.count; ++i) {
    const int partner = gauged.partner(i);
    if (partner < gauged.old_count || distances[i] > 0) continue;
    // Rows that were rounded to one value were at least this far apart.
    distances[i] = std::fabs(gauges.roundings[i] - gauges.roundings[partner]);
  }
  const double* end = distances.data() + gauged.count;
  return larger(Positives(distances.data(), end).upper_median(),
                Positives(distances.data() + gauged.old_count, end).upper_median());
}

}  // namespace

Gauges gauge_on_host(const Matrix& table) {
  Gauges gauges{};
  const GaugeRows<float> step{table, GaugedRows(0, table.rows), &gauges};
  for (int i = 0; i < step.gauged.count; ++i) step(OneLane{}, i);
  return gauges;
}

VectorScale scale_of(const GaugedRows& gauged, const Gauges& gauges) {
  return {Positives(gauges.lengths, gauges.lengths + gauged.count).upper_median(),
          Positives(gauges.distances, gauges.distances + gauged.count).upper_median()};
}

void refuse_huge(const char* call, const GaugedRows& gauged, const Gauges& gauges) {
  const Positives lengths(gauges.lengths, gauges.lengths + gauged.count);
  if (lengths.size() < 2 || lengths.lower_median() <= longest_typical) return;
  fail(call, std::setprecision(2), "the vectors are about ", lengths.lower_median(),
       " long, beyond 2^60, so that float would overflow in comparing them; scale the vectors and "
       "the queries down");
}

void refuse_tiny(const char* call, const GaugedRows& gauged, const Gauges& gauges) {
  const double distance = scale_of(gauged, gauges).distance;
  if (distance == 0 || distance >= shortest_typical) return;
  fail(call, std::setprecision(2), "the vectors are about ", distance,
       " apart, less than 2^-56, so that float would underflow in comparing them; scale the "
       "vectors and any queries up");
}

void refuse_blurred(const char* call, const GaugedRows& gauged, const Gauges& gauges) {
  std::vector<double> roundings;
  for (int i = gauged.old_count; i < gauged.count; ++i) {
    if (gauges.lengths[i] > 0 || gauges.roundings[i] > 0) roundings.push_back(gauges.roundings[i]);
  }
  if (roundings.empty()) return;
  std::ranges::sort(roundings);
  const double rounding = roundings[(roundings.size() - 1) / 2];
  const double length = scale_of(gauged, gauges).length;
  const double distance = distance_before_rounding(gauged, gauges);

  if (rounding > most_half_rounding * larger(length, distance)) {
    fail(call, std::setprecision(2), "the vectors are only about ", larger(length, rounding),
         " long, too short for half, which would move them by ", rounding,
         "; scale the vectors up or store float32");
  }
  if (distance > 0 && rounding > most_blur * distance) {
    fail(call, std::setprecision(2), "the vectors are about ", length,
         " long but so close together that half, which would move them by ", rounding,
         ", blurs them; subtract their mean or store float32");
  }
}

}  // namespace plesio::detail::vectors
