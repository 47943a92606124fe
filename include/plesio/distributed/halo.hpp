#pragma once

#include <cstdint>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/distributed/communicator.hpp>
#include <plesio/distributed/detail/calls.hpp>
#include <plesio/pair_options.hpp>
#include <plesio/points.hpp>

namespace plesio::distributed {

/// The ghosts that a rank's NeighborList needs: copies of other ranks' particles, in the rows after
/// its own, ordered by owner and then by their index there.
///
///     halo.build(exec, owned_positions, cell, cutoff + skin);
///     Kokkos::resize(x, halo.size());
///     halo.forward(exec, x);
///     list.build(exec, x, {.cell = cell, .owned = halo.owned()});
///
/// A particle is a ghost at most once on a rank, and keeps its position. The list finds its images,
/// so pairs have the shifts and the bits that they have in a single process.
///
/// Every call that takes `exec` is collective and may wait for the device. If it fails on one rank,
/// it throws the same Error on all.
template <class MemorySpace = DefaultMemorySpace>
class Halo {
 public:
  explicit Halo(const Communicator& communicator) : state_{communicator} {}

  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  Halo(Halo&&) noexcept = default;
  Halo& operator=(Halo&&) noexcept = default;
  ~Halo() = default;

  /// Chooses every particle with an image within `cutoff` of one of this rank's `positions`, and
  /// some that are a little farther. All ranks give the same cell and cutoff. After a failure the
  /// halo is the previous one, or else `is_built()` is false.
  template <class ExecutionSpace, class Positions>
  void build(const ExecutionSpace& exec, const Positions& positions, const Cell& cell,
             double cutoff) {
    calls(exec).build(
        exec, state_,
        detail::mpi::describe_points<detail::ScalarOf<Positions>>(communicator(), exec, positions),
        cell, cutoff);
  }

  /// The same for a list with these `options`, whose particles have `radii`: a View [particle] in
  /// the positions' precision. It chooses just those that the list stores for an owned particle.
  /// All ranks give the same `radii`, `skin` and `relative_skin` among the options.
  template <class ExecutionSpace, class Positions, detail::ViewLike RadiusView>
  void build(const ExecutionSpace& exec, const Positions& positions, const Cell& cell,
             const RadiusView& radii, const PairOptions& options) {
    calls(exec).build(
        exec, state_,
        detail::mpi::describe_points<detail::ScalarOf<Positions>>(communicator(), exec, positions),
        cell, radii, options);
  }

  /// Sets each ghost's row to its owner's. `values` is a View [particle]... of any type and layout,
  /// with at least `size()` rows.
  template <class ExecutionSpace, detail::ViewLike Values>
  void forward(const ExecutionSpace& exec, const Values& values) const {
    calls(exec).forward(exec, state_, describe<ExecutionSpace>(values));
  }

  /// Adds each ghost's row to its owner's, in the order of the ranks, so that every run gives the
  /// same bits. The ghosts' rows stay as they are.
  template <class ExecutionSpace, detail::ViewLike Values>
  void reverse_sum(const ExecutionSpace& exec, const Values& values) const {
    using Value = typename Values::non_const_value_type;
    static_assert(std::is_arithmetic_v<Value> && (sizeof(Value) == 4 || sizeof(Value) == 8),
                  "plesio::distributed::Halo: sums need float, double, or 32- or 64-bit integers");
    calls(exec).reverse_sum(exec, state_, describe<ExecutionSpace>(values),
                            detail::element_of<Value>());
  }

  bool is_built() const { return state_.is_built; }
  std::int32_t owned() const { return state_.owned; }
  std::int32_t ghosts() const { return state_.ghosts; }
  std::int32_t size() const { return owned() + ghosts(); }
  const Communicator& communicator() const { return state_.communicator; }
  /// What this rank sent in the latest call.
  Traffic traffic() const { return communicator().traffic(); }

 private:
  template <class ExecutionSpace>
  static detail::mpi::HaloCalls<ExecutionSpace> calls(const ExecutionSpace& /*exec*/) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::distributed::Halo: MemorySpace must be the execution space's own");
    return {};
  }

  template <class ExecutionSpace, class Values>
  static detail::mpi::Field describe(const Values& values) {
    static_assert(!std::is_const_v<typename Values::value_type>,
                  "plesio::distributed::Halo: the View must be writable");
    return detail::mpi::describe_field<ExecutionSpace>(values);
  }

  detail::mpi::HaloState state_;
};

}  // namespace plesio::distributed
