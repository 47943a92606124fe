// The rare choices of a search. Give them last, by name: {.exclude_self = true}.
#pragma once

#include <limits>

#include <plesio/detail/array.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio {

class Workspace;

/// Whose kernels run. Forcing a choice that is unavailable is an error, here and below.
enum class Backend {
  automatic,
  portable,  ///< Kokkos kernels, on any execution space.
  native,    ///< CUDA kernels, on NVIDIA GPUs.
};

/// How neighbors are found. Every method returns the same bits.
enum class Method {
  automatic,
  brute_force,  ///< Any number of dimensions.
  tree,         ///< Up to 16 dimensions.
  gemm,         ///< A matrix product rules out most pairs. For the nearest, in many dimensions.
};

/// How the work is spread over the device. On a CPU, a "warp" is one thread's vector lanes.
enum class Launch {
  automatic,
  thread_per_query,  ///< 32 queries share each tile of points. For many queries.
  warp_per_query,    ///< For few or scattered queries, or a large k.
  split_points,      ///< Several blocks per query, each on a slice of the points. Brute force only.
};

/// The choices that a search made.
struct Plan {
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
};

/// The enumerator's name, such as "brute_force".
const char* to_string(Backend backend);
const char* to_string(Method method);
const char* to_string(Launch launch);

/// See `squared`.
template <class T>
struct Squared {
  T value;
};

/// Gives a radius, or a View of radii, as its square: `plesio::squared(r2)`. The root of a squared
/// distance, squared again, may fall short of that distance.
template <class T>
PLESIO_INLINE Squared<T> squared(const T& value) {
  return {value};
}

/// One radius inside a kernel: a number, or `plesio::squared` of one.
struct DeviceRadius {
  PLESIO_INLINE DeviceRadius(double radius) : value(radius) {}

  template <class T>
  PLESIO_INLINE DeviceRadius(const Squared<T>& radius) : value(radius.value), is_squared(true) {}

  double value;
  bool is_squared = false;
};

/// One radius, or a float or double View that holds one per query and outlives the search. A radius
/// is rounded to the points' precision, then squared in it. It may be zero or infinite.
class Radius {
 public:
  Radius(double radius) : value_(radius) {}

  template <detail::ViewLike View>
  Radius(const View& radii) : per_query_(radii) {}

  template <class T>
  Radius(const Squared<T>& radius) : Radius(radius.value) {
    is_squared_ = true;
  }

 private:
  friend struct detail::Access;

  double value_ = 0;
  detail::Array per_query_;
  bool is_squared_ = false;
};

/// Which neighbors a ball query keeps when more than `max_neighbors` are in the ball.
enum class Keep {
  first,    ///< Those with the smallest indices, in index order.
  nearest,  ///< The smallest by (distance, index), in that order.
};

/// What fills a row after its last neighbor.
enum class Padding {
  none,   ///< Index -1 and distance +infinity.
  first,  ///< Its first neighbor again, as PointNet++ expects. An empty row gets `none`.
};

/// How distances are measured. Under `l1` and `linf`, neither radii nor results are squared.
enum class Norm {
  l2,    ///< Results hold squared Euclidean distances.
  l1,    ///< The sum of the absolute differences.
  linf,  ///< The largest absolute difference.
};

const char* to_string(Norm norm);

struct KnnOptions {
  /// Query i never gets point i. Other points at the same position still count.
  bool exclude_self = false;
  /// Only points with d² <= r*r count; under another norm, those with d <= r.
  Radius max_radius = detail::infinity<double>;
  Norm norm = Norm::l2;
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
  /// Where temporaries come from. Without one, the call allocates, and waits for the device.
  Workspace* workspace = nullptr;
  /// Receives the choices that the search made.
  Plan* plan = nullptr;
};

/// Members that KnnOptions has too mean the same here.
struct BallQueryOptions {
  bool exclude_self = false;
  Keep keep = Keep::first;
  /// Tests d² < r*r instead of d² <= r*r.
  bool strict = false;
  Padding padding = Padding::none;
  Norm norm = Norm::l2;
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
  Workspace* workspace = nullptr;
  Plan* plan = nullptr;
};

/// Members that BallQueryOptions has too mean the same here.
struct RadiusSearchOptions {
  bool exclude_self = false;
  bool strict = false;
  /// Also fills `Matches::squared_distances`.
  bool with_distances = false;
  Norm norm = Norm::l2;
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
  Workspace* workspace = nullptr;
  Plan* plan = nullptr;
};

/// For `PointIndex::for_each_match`. Members that BallQueryOptions has too mean the same here.
struct MatchOptions {
  bool exclude_self = false;
  bool strict = false;
  Norm norm = Norm::l2;
  Backend backend = Backend::automatic;
  Launch launch = Launch::automatic;
  Workspace* workspace = nullptr;
  Plan* plan = nullptr;
};

/// For `PointIndex::count`. Likewise.
struct CountOptions {
  bool exclude_self = false;
  bool strict = false;
  /// A query stops counting here.
  std::int64_t at_most = std::numeric_limits<std::int64_t>::max();
  Norm norm = Norm::l2;
  Backend backend = Backend::automatic;
  Method method = Method::automatic;
  Launch launch = Launch::automatic;
  Workspace* workspace = nullptr;
  Plan* plan = nullptr;
};

/// For building a PointIndex. Either back end can search an index that the other built.
struct PointIndexOptions {
  Backend backend = Backend::automatic;
  /// `automatic` builds a tree in up to 16 dimensions; `brute_force` and `gemm` build none.
  Method method = Method::automatic;
  Workspace* workspace = nullptr;
};

}  // namespace plesio
