#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <plesio/detail/pair_calls.hpp>
#include <plesio/neighbor_list_view.hpp>
#include <plesio/neighbors.hpp>
#include <plesio/pair_options.hpp>
#include <plesio/points.hpp>

namespace plesio {

/// For each owned particle, the row of its neighbors.
///
/// `positions` is a View [particle][coordinate] with up to three coordinates, or anything from
/// `plesio::points`. Positions may lie outside the cell, and a reach may exceed it. Give every call
/// the positions and the system as they are now. A call without a system keeps that of the latest
/// `build` or `update`.
///
/// `build`, `needs_rebuild` and `update` may wait for the device, but the rows are ordered on
/// `exec`. Only one of them may run on a list at a time. After a failure the list is the previous
/// one, or else `is_built()` is false.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
class NeighborList {
  template <class Data, class Layout = Kokkos::LayoutRight>
  using Borrowed = Kokkos::View<Data, Layout, MemorySpace, Kokkos::MemoryUnmanaged>;

 public:
  /// For a member that is assigned later. Until then, building it is an error.
  NeighborList() = default;
  explicit NeighborList(PairOptions options) : options_(std::move(options)) {}

  NeighborList(const NeighborList&) = delete;
  NeighborList& operator=(const NeighborList&) = delete;
  NeighborList(NeighborList&&) noexcept = default;
  NeighborList& operator=(NeighborList&&) noexcept = default;
  ~NeighborList() = default;

  /// Always builds, in the storage that the list has if the rows fit.
  template <class ExecutionSpace, class Positions>
  void build(const ExecutionSpace& exec, const Positions& positions, const ParticleSystem& system) {
    const detail::PointSet described = describe(exec, positions);
    detail::pairs::PairCalls<ExecutionSpace>::build(exec, build_call, described, system,
                                                    options_for(build_call), state_);
    kept_.keep(system, described.coordinates);
  }

  template <class ExecutionSpace, class Positions>
  void build(const ExecutionSpace& exec, const Positions& positions) {
    build(exec, positions, kept_system(build_call, positions));
  }

  /// Whether the list could differ from a new one in a pair that is in reach, after all that has
  /// happened to the positions and the system. Wrapping a particle into the cell is no motion.
  template <class ExecutionSpace, class Positions>
  [[nodiscard]] bool needs_rebuild(const ExecutionSpace& exec, const Positions& positions,
                                   const ParticleSystem& system) const {
    return detail::pairs::PairCalls<ExecutionSpace>::needs_rebuild(
        exec, needs_rebuild_call, describe(exec, positions), system,
        options_for(needs_rebuild_call), state_.get());
  }

  template <class ExecutionSpace, class Positions>
  [[nodiscard]] bool needs_rebuild(const ExecutionSpace& exec, const Positions& positions) const {
    return needs_rebuild(exec, positions, kept_system(needs_rebuild_call, positions));
  }

  /// Builds if `needs_rebuild`, and returns whether it did.
  template <class ExecutionSpace, class Positions>
  bool update(const ExecutionSpace& exec, const Positions& positions,
              const ParticleSystem& system) {
    const bool is_stale = needs_rebuild(exec, positions, system);
    if (is_stale) {
      build(exec, positions, system);
    } else {
      kept_.keep(system, describe(exec, positions).coordinates);
    }
    return is_stale;
  }

  template <class ExecutionSpace, class Positions>
  bool update(const ExecutionSpace& exec, const Positions& positions) {
    return update(exec, positions, kept_system("plesio::NeighborList::update", positions));
  }

  /// A NeighborListView. Through it, and through the two calls below, the pairs in reach are
  /// exactly those of a new search as long as `needs_rebuild` is false. These three never wait, so
  /// they read no View: they throw if sizes or cells alone show that the list is stale.
  template <class Positions>
  [[nodiscard]] auto view(const Positions& positions, const ParticleSystem& system) const {
    return view_for(view_call, positions, system);
  }

  template <class Positions>
  [[nodiscard]] auto view(const Positions& positions) const {
    return view(positions, kept_system(view_call, positions));
  }

  /// Calls `body(const Pair<Scalar>&)` on `exec` for each pair in reach. The pairs of one row come
  /// one after another on one thread, so sums into particle i alone need no atomics.
  template <class ExecutionSpace, class Positions, class Body>
  void for_each_pair(const ExecutionSpace& exec, const Positions& positions,
                     const ParticleSystem& system, const Body& body) const {
    constexpr const char* call = "plesio::NeighborList::for_each_pair";
    Kokkos::parallel_for(call, detail::pairs::task_range(exec, rows()),
                         visiting(exec, call, positions, system, body));
  }

  /// Calls `body(const Pair<Scalar>&, Value&)` likewise. As in `Kokkos::parallel_reduce`, `result`
  /// is a variable or a rank-0 View to sum into, or a reducer.
  template <class ExecutionSpace, class Positions, class Body, class Result>
  void reduce_pairs(const ExecutionSpace& exec, const Positions& positions,
                    const ParticleSystem& system, const Body& body, Result&& result) const {
    constexpr const char* call = "plesio::NeighborList::reduce_pairs";
    detail::pairs::reduce_with(call, detail::pairs::task_range(exec, rows()),
                               visiting(exec, call, positions, system, body), result);
  }

  const PairOptions& options() const { return options_for("plesio::NeighborList::options"); }
  bool is_built() const { return summary().is_built; }
  std::int32_t rows() const { return summary().rows.count; }
  /// The stored entries, those of the skin included.
  std::int64_t stored_pairs() const { return summary().pairs; }
  /// How often it has been built.
  std::int64_t builds() const { return summary().builds; }
  /// The memory that it holds, temporaries included.
  std::size_t bytes() const { return summary().bytes; }
  /// True if a stored pair need not be its nearest image. Each entry then takes 4 more bytes.
  bool stores_shifts() const { return summary().stores_shifts; }

  /// The entries in each row. This View and those below are valid until the next build.
  Borrowed<const std::int32_t*> counts() const {
    return Borrowed<const std::int32_t*>(summary().rows.counts, rows());
  }

  /// With RowLayout::compressed: row i is `indices()` from `offsets()(i)` up to `offsets()(i + 1)`.
  Borrowed<const std::int64_t*> offsets() const {
    const auto built =
        detail::pairs::require_rows("plesio::NeighborList::offsets", state_.get(), false);
    return Borrowed<const std::int64_t*>(built.rows.offsets, built.rows.count + std::size_t{1});
  }

  Borrowed<const std::int32_t*> indices() const {
    const auto built =
        detail::pairs::require_rows("plesio::NeighborList::indices", state_.get(), false);
    return Borrowed<const std::int32_t*>(built.rows.indices, built.pairs);
  }

  /// With the other layouts: (i, k). It is contiguous, so it converts to a View of that layout.
  Borrowed<const std::int32_t**, Kokkos::LayoutStride> padded_indices() const {
    const detail::pairs::Rows stored =
        detail::pairs::require_rows("plesio::NeighborList::padded_indices", state_.get(), true)
            .rows;
    return Borrowed<const std::int32_t**, Kokkos::LayoutStride>(
        stored.indices,
        Kokkos::LayoutStride(stored.count, stored.row_stride, stored.width, stored.step));
  }

 private:
  static constexpr const char* build_call = "plesio::NeighborList::build";
  static constexpr const char* needs_rebuild_call = "plesio::NeighborList::needs_rebuild";
  static constexpr const char* view_call = "plesio::NeighborList::view";

  const PairOptions& options_for(const char* call) const {
    return detail::pairs::require_options(call, options_);
  }

  detail::pairs::ListSummary summary() const { return detail::pairs::summarize(state_.get()); }

  template <class ExecutionSpace, class Positions>
  static detail::PointSet describe(const ExecutionSpace& exec, const Positions& positions) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::NeighborList: MemorySpace must be the execution space's own");
    return detail::describe<Scalar>(exec, positions);
  }

  template <class Positions>
  static detail::Array coordinates_of(const Positions& positions) {
    return describe(typename MemorySpace::execution_space(), positions).coordinates;
  }

  template <class Positions>
  const ParticleSystem& kept_system(const char* call, const Positions& positions) const {
    return kept_.system_for(call, coordinates_of(positions));
  }

  template <class Positions>
  auto view_for(const char* call, const Positions& positions, const ParticleSystem& system) const {
    const detail::pairs::CurrentList current = detail::pairs::current_list(
        call, state_.get(), coordinates_of(positions), system, options_for(call));
    if constexpr (detail::ViewLike<Positions>) {
      return NeighborListView<Scalar, Positions>(current, positions, system.radii.owner);
    } else {
      return NeighborListView<Scalar, decltype(positions.accessor)>(current, positions.accessor,
                                                                    system.radii.owner);
    }
  }

  template <class ExecutionSpace, class Positions, class Body>
  auto visiting(const ExecutionSpace& /*exec*/, const char* call, const Positions& positions,
                const ParticleSystem& system, const Body& body) const {
    static_assert(detail::can_access<ExecutionSpace, MemorySpace>,
                  "plesio::NeighborList: the execution space cannot read this list");
    const auto current = view_for(call, positions, system);
    return detail::pairs::VisitListedPairs<std::remove_const_t<decltype(current)>, Body>{current,
                                                                                         body};
  }

  std::optional<PairOptions> options_;
  detail::pairs::KeptSystem kept_;
  std::shared_ptr<detail::pairs::ListState> state_;  // Never shared: it hides the type.
};

}  // namespace plesio
