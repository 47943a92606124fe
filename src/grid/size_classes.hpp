// What planning knows of the particles' sizes.
#pragma once

#include <vector>

#include "grid/rounding.hpp"
#include "grid/tuning.hpp"

namespace plesio::detail::pairs {

/// Sorts radii or types into size classes. A level is a class, and perhaps a few smaller particles.
struct SizeClasses {
  /// `scale` is a radius, or a type's scale.
  PLESIO_INLINE int of_scale(double scale) const {
    int size_class = 0;
    for (double limit = (largest_scale + skin) / 2;
         size_class < tuning::most_levels - 1 && scale + skin <= limit; limit /= 2) {
      ++size_class;
    }
    return size_class;
  }

  PLESIO_INLINE int of_size(double size) const {
    return of_scale(type_scales != nullptr ? type_scales[static_cast<int>(size)] : size);
  }

  /// For a class that has particles.
  PLESIO_INLINE int level_of(int size_class) const {
    return bit_count(first_classes & ((2U << size_class) - 1)) - 1;
  }

  const double* type_scales = nullptr;  // On the device.
  double largest_scale = 0;
  double skin = 0;
  /// A bit for the first class of each level.
  uint32_t first_classes = 0;
};

struct Census {
  int32_t counts[tuning::most_levels];
  /// Each class's largest radius over the largest of all, to the nearest float.
  float shares[tuning::most_levels];
};

struct SampledParticle {
  Vector3<double> position;
  int32_t index;
  int32_t type;
};

struct Survey {
  Bounds bounds;
  SizeClasses classes;
  Census census = {};
  /// No cutoff between two types exceeds the larger of their scales.
  std::vector<double> type_scales;
  /// Only if the types have several scales.
  std::vector<SampledParticle> sample;
};

}  // namespace plesio::detail::pairs
