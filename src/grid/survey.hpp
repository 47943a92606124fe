// A first look at the particles: whether they are valid, where they are and how large.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "grid/input.hpp"
#include "grid/size_classes.hpp"
#include "grid/sort_scratch.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::pairs {

inline constexpr int32_t nobody = largest<int32_t>;

struct BoundParticles {
  struct Value {
    Vector3<double> lower;
    Vector3<double> upper;
    double largest_size;
    int32_t first_bad_position;
    int32_t first_bad_size;
  };

  PLESIO_INLINE static Value identity() {
    constexpr double far = infinity<double>;
    return {{far, far, far}, {-far, -far, -far}, 0, nobody, nobody};
  }

  PLESIO_INLINE static Value join(const Value& a, const Value& b) {
    return {
        {smaller(a.lower.x, b.lower.x), smaller(a.lower.y, b.lower.y),
         smaller(a.lower.z, b.lower.z)},
        {larger(a.upper.x, b.upper.x), larger(a.upper.y, b.upper.y), larger(a.upper.z, b.upper.z)},
        larger(a.largest_size, b.largest_size),
        smaller(a.first_bad_position, b.first_bad_position),
        smaller(a.first_bad_size, b.first_bad_size)};
  }

  PLESIO_INLINE Value operator()(int64_t i) const {
    const Vector3<double> position = input.position(i);
    const double size = input.size(i);
    const auto self = static_cast<int32_t>(i);
    return {position, position, size, input.is_valid(position) ? nobody : self,
            input.is_valid(size) ? nobody : self};
  }

  ParticleInput input;
};

struct CountSizeClasses {
  using Value = Census;

  PLESIO_INLINE static Value identity() { return {}; }

  PLESIO_INLINE static Value join(Value a, const Value& b) {
    for (int k = 0; k < tuning::most_levels; ++k) {
      a.counts[k] += b.counts[k];
      a.shares[k] = larger(a.shares[k], b.shares[k]);
    }
    return a;
  }

  PLESIO_INLINE Value operator()(int64_t i) const {
    const double size = input.size(i);
    const int size_class = classes.of_size(size);
    const bool is_radius = classes.type_scales == nullptr && size > 0;
    const auto share = static_cast<float>(is_radius ? size / classes.largest_scale : 0);
    Value census;
    for (int k = 0; k < tuning::most_levels; ++k) {
      census.counts[k] = k == size_class ? 1 : 0;
      census.shares[k] = k == size_class ? share : 0;
    }
    return census;
  }

  ParticleInput input;
  SizeClasses classes;
};

struct FindBadExclusion {
  using Value = int32_t;

  PLESIO_INLINE static Value identity() { return nobody; }
  PLESIO_INLINE static Value join(Value a, Value b) { return smaller(a, b); }

  PLESIO_INLINE Value operator()(int64_t k) const {
    return given.is_valid(k, count) ? nobody : static_cast<int32_t>(k);
  }

  GivenExclusions given;
  int32_t count;
};

/// One value of a device's array, for an error message.
template <class Narrow, class Wide>
Wide fetch(const Device& device, const Numbers<Narrow, Wide>& numbers, int64_t i) {
  if (numbers.wide) return device.read(static_cast<const Wide*>(numbers.data) + i * numbers.stride);
  return device.read(static_cast<const Narrow*>(numbers.data) + i * numbers.stride);
}

inline void require_valid(const Device& device, Element precision, const ParticleInput& input,
                          const BoundParticles::Value& bounds) {
  const char* call = device.traits().call;
  if (const int32_t i = bounds.first_bad_position; i != nobody) {
    for (int c = 0; c < input.dimensions; ++c) {
      if (const double value = fetch(device, input.axes[c], i); !is_finite(value)) {
        fail(call, "particle ", i, " has ", "xyz"[c], " = ", value, "; positions must be finite");
      }
    }
  }
  if (const int32_t i = bounds.first_bad_size; i != nobody) {
    if (input.types.data != nullptr) {
      fail(call, "particle ", i, " has type ", fetch(device, input.types, i),
           "; type_cutoffs covers the types from 0 to ", input.largest_size);
    }
    const double radius = fetch(device, input.radii, i);
    if (radius > 0 && is_finite(radius)) {
      require_in_range(call, precision, "the radius of particle " + std::to_string(i), radius);
    }
    fail(call, "particle ", i, " has radius ", radius, "; it must be finite, and 0 or more");
  }
}

/// Without any reach, only the particles' own extent tells at what scale they are.
inline void require_squares_in_range(const PairProblem& problem,
                                     const BoundParticles::Value& bounds) {
  const auto is_positive = [](double cutoff) { return cutoff > 0; };
  if (problem.reach.cutoff > 0 || std::ranges::any_of(problem.type_cutoffs, is_positive)) return;
  if (problem.reach.radii != Radii::none && bounds.largest_size > 0) {
    return require_in_range(problem.call, problem.precision, "the largest radius",
                            bounds.largest_size);
  }
  const Vector3<double> span = minus(bounds.upper, bounds.lower);
  if (const double widest = std::max({span.x, span.y, span.z}); widest < 1) {
    require_in_range(problem.call, problem.precision, "the extent of the positions", widest);
  }
}

template <class AnyDevice>
void require_valid_exclusions(const AnyDevice& device, const PairProblem& problem,
                              const SortScratch& spare) {
  const Array& excluded = problem.excluded;
  const FindBadExclusion step{GivenExclusions(excluded), problem.count};
  const int32_t k = spare.reduce(device, "plesio::pairs::check_excluded", excluded.extent[0], step);
  if (k == nobody) return;
  fail(problem.call, "excluded pair ", k, " is (", fetch(device, step.given.first, k), ", ",
       fetch(device, step.given.second, k), "); indices must be from 0 to ", problem.count - 1,
       problem.excludes_shifts ? ", and shifts within 2^29" : "");
}

struct SampleTypes {
  PLESIO_INLINE void operator()(int64_t k) const {
    const auto i =
        static_cast<int32_t>(uint64_t{golden_fraction(static_cast<uint32_t>(k))} * count >> 32);
    sample[k] = {input.position(i), i, static_cast<int32_t>(input.types[i])};
  }

  ParticleInput input;
  int32_t count;
  SampledParticle* sample;
};

/// A cutoff counts toward the scale of the rarer of its two types, so that a rare type with long
/// cutoffs gets a level of its own. Returns whether the scales differ enough for levels.
template <class AnyDevice>
bool class_types(const AnyDevice& device, const PairProblem& problem, const ParticleInput& input,
                 Scratch& scratch, Survey& survey) {
  const int types = problem.reach.types;
  SizeClasses& classes = survey.classes;
  const auto [least, most] = std::ranges::minmax(problem.type_cutoffs);
  classes.largest_scale = most;
  survey.type_scales.assign(types, most);
  if (classes.of_scale(least) == classes.of_scale(most)) return false;

  std::vector<SampledParticle>& sample = survey.sample;
  sample.resize(tuning::sampled_types);
  const auto [drawn, scales] = scratch.carve([&](Carver& carver) {
    return std::pair{carver.take<SampledParticle>(std::ssize(sample)), carver.take<double>(types)};
  });
  device.for_each("plesio::pairs::sample_types", std::ssize(sample),
                  SampleTypes{input, problem.count, drawn});
  device.download(sample.data(), drawn, sample.size() * sizeof(SampledParticle));
  std::vector<int> counts(types);
  for (const SampledParticle& each : sample) ++counts[each.type];

  for (int a = 0; a < types; ++a) {
    double& scale = survey.type_scales[a] = 0;
    for (int b = 0; b < types; ++b) {
      if (counts[b] >= counts[a]) scale = std::max(scale, problem.type_cutoff(a, b));
    }
  }
  device.upload(scales, survey.type_scales.data(), types * sizeof(double));
  classes.type_scales = scales;
  return true;
}

/// Throws Error for an invalid position, size, exclusion or cell.
template <class AnyDevice>
Survey take_survey(const AnyDevice& device, PairProblem& problem, const ParticleInput& input,
                   Scratch& scratch, const SortScratch& spare) {
  if (problem.excluded.given()) require_valid_exclusions(device, problem, spare);
  const auto* pending =
      spare.start_reduce(device, "plesio::pairs::bound", problem.count, BoundParticles{input});
  problem.check_cells(problem.call);
  const auto bounds = device.read(pending);
  if (problem.count == 0) return {};
  require_valid(device, problem.precision, input, bounds);
  require_squares_in_range(problem, bounds);

  Survey survey{{bounds.lower, bounds.upper}, {nullptr, bounds.largest_size, problem.reach.skin}};
  const SizeClasses& classes = survey.classes;
  if (problem.reach.types != 0 ? class_types(device, problem, input, scratch, survey)
                               : problem.has_sizes()) {
    survey.census = spare.reduce(device, "plesio::pairs::count_sizes", problem.count,
                                 CountSizeClasses{input, classes});
  } else {
    survey.census.counts[classes.of_scale(classes.largest_scale)] = problem.count;
  }
  return survey;
}

}  // namespace plesio::detail::pairs
