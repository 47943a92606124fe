// The entry points of distributed::Halo. With one cutoff, a particle goes where a query of that
// radius would go.
#include <plesio/distributed/detail/calls.hpp>

#include <tuple>

#include "api/points/checks.hpp"
#include "distributed/call.hpp"
#include "distributed/fields.hpp"
#include "distributed/ghost_search.hpp"
#include "distributed/inputs.hpp"
#include "distributed/router.hpp"
#include "distributed/routes.hpp"
#include "distributed/survey.hpp"
#include "grid/problem.hpp"

namespace plesio::detail::mpi {

struct HaloMemory {
  Routing routing;  // Of the owned particles.
  Shares ghosts;

  Workspace kept;
  Workspace passing;
  std::tuple<GhostIndex<float>, GhostIndex<double>> indexes;
};

template <class Scalar>
struct FindNonFinite {
  using Value = int32_t;

  PLESIO_INLINE static Value identity() { return largest<int32_t>; }
  PLESIO_INLINE static Value join(Value a, Value b) { return smaller(a, b); }
  PLESIO_INLINE Value operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    return positions.point(row).is_present() ? identity() : row;
  }

  Clouds<Scalar> positions;
};

struct FindBadRadius {
  using Value = int32_t;

  PLESIO_INLINE static Value identity() { return largest<int32_t>; }
  PLESIO_INLINE static Value join(Value a, Value b) { return smaller(a, b); }
  PLESIO_INLINE Value operator()(int64_t row) const {
    return radii[row] >= 0 && radii[row] <= longest ? identity() : static_cast<int32_t>(row);
  }

  Reals radii;
  double longest;
};

template <class T>
struct AddGhosts {
  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t row = i / values.width();
    const int64_t column = i % values.width();
    routes.each_copy(row, [&](int32_t, int32_t slot) {
      values(row, column) += returned[slot * values.width() + column];
    });
  }

  Routes routes;
  FieldWords<T> values;
  const T* returned;
};

namespace {

void check_options(const char* call, const PairOptions& options) {
  if (options.radii == Radii::none || options.cutoff != 0 || !options.type_cutoffs.empty()) {
    fail(call, "radii need the option radii, such as Radii::larger, in place of a cutoff");
  }
  for (const auto& [name, value] :
       {std::pair{"skin", options.skin}, std::pair{"relative_skin", options.relative_skin}}) {
    if (!(value >= 0 && is_finite(value)))
      fail(call, name, " is ", value, "; it must be finite, and 0 or more");
  }
}

template <class ExecutionSpace, class Scalar>
class HaloBuild {
 public:
  HaloBuild(const ExecutionSpace& exec, HaloState& state, const PointSet& positions,
            const Cell& cell)
      : call_(exec, state.communicator, "plesio::distributed::Halo::build"),
        state_(state),
        memory_(*state.memory),
        kept_(call_.device, &memory_.kept),
        passing_(call_.device, &memory_.passing),
        positions_(positions),
        cell_(cell) {
    call_.ranks.attempt([&] { read_positions(); });
  }

  void run(double cutoff) {
    Collective& ranks = call_.ranks;
    ranks.attempt([&] {
      if (!(cutoff >= 0)) fail(ranks.call(), "cutoff is ", cutoff, "; it must be 0 or more");
      // Boxes are compared in double, where a large cutoff only brings more ghosts.
      if (cutoff < 1) pairs::require_in_range(ranks.call(), precision, "cutoff", cutoff);
    });
    start(PairOptions{.cutoff = cutoff});
    finish(Router<Scalar>{.rank_tree = rank_tree_, .queries = particles_, .radius = cutoff});
  }

  void run(const Array& radii, const PairOptions& options) {
    call_.ranks.attempt([&] {
      check_options(call_.ranks.call(), options);
      check_radii(radii);
    });
    const int64_t dimensions = start(options);
    const VisitRouter<Scalar> router{
        rank_tree_, particles_, Reals(radii), {options.radii, options.skin, options.relative_skin}};
    GhostSearch<ExecutionSpace, Scalar> search(
        call_, passing_, std::get<GhostIndex<Scalar>>(memory_.indexes), router, dimensions);
    finish(search.run(positions_, cell_, options.backend));
  }

 private:
  static constexpr Element precision = element_of<Scalar>();

  void read_positions() {
    const char* name = call_.ranks.call();
    const CloudShape shape = check_points(call_.device.traits(), positions_, "positions");
    require_one_cloud(name, shape, "positions");
    if (shape.dimensions > 3)
      fail(name, "positions have ", shape.dimensions, " coordinates; at most 3 are allowed");
    const int dimensions = shape.dimensions == 0 ? 3 : shape.dimensions;
    checked_cell_ = {name, check_cell(name, cell_, precision, dimensions), precision};
    particles_ = read_points<Scalar>(call_.device, passing_, positions_, shape);
    const int32_t bad = total_of(call_.device, passing_, "plesio::find_non_finite", shape.rows,
                                 FindNonFinite<Scalar>{particles_});
    if (bad < shape.rows) fail(name, "the position of particle ", bad, " is not finite");
  }

  void check_radii(const Array& radii) {
    const char* name = call_.ranks.call();
    if (!has_shape(radii, {particles_.rows})) {
      fail(name, "radii has shape ", shape_of(radii), "; it needs one value for each of ",
           particles_.rows, " particles");
    }
    if (radii.element != precision) {
      fail(name, "radii must hold ", sizeof(Scalar) == 4 ? "float" : "double",
           ", as the positions do");
    }
    require_readable(call_.device.traits(), radii, "radii");
    const int32_t bad = total_of(call_.device, passing_, "plesio::find_bad_radius", particles_.rows,
                                 FindBadRadius{Reals(radii), pairs::longest_length(precision)});
    if (bad >= particles_.rows) return;
    const Scalar radius =
        call_.device.read(static_cast<const Scalar*>(radii.data) + bad * radii.stride[0]);
    if (radius > 0 && is_finite(radius)) {
      pairs::require_in_range(name, precision, "the radius of particle " + std::to_string(bad),
                              radius);
    }
    fail(name, "particle ", bad, " has radius ", radius, "; it must be finite, and 0 or more");
  }

  /// Once all ranks have good arguments, it gives up the old halo and maps the domains. Returns
  /// the number of coordinates, which an empty rank may not know.
  int64_t start(const PairOptions& reach) {
    Collective& ranks = call_.ranks;
    Arguments arguments = describe_space(cell_, precision, particles_.dimensions);
    arguments.push_back({"the code for the option radii", static_cast<int>(reach.radii)});
    arguments.push_back({"cutoff", reach.cutoff});
    arguments.push_back({"skin", reach.skin});
    arguments.push_back({"relative_skin", reach.relative_skin});
    const int64_t dimensions = ranks.agree(arguments, particles_.dimensions);

    state_.is_built = false;
    state_.owned = state_.ghosts = 0;
    memory_.routing = {};
    rank_tree_ = build_rank_tree(ranks, call_.device, passing_, passing_, particles_, checked_cell_,
                                 dimensions);
    return dimensions;
  }

  /// `router` names the ranks on which each particle is a ghost.
  template <class GhostRouter>
  void finish(const GhostRouter& router) {
    Collective& ranks = call_.ranks;
    Routing& routing = memory_.routing;
    ranks.attempt(
        [&] { routing = plan_routes(call_.device, kept_, passing_, router, {}, ranks.size()); });
    memory_.ghosts = ranks.announce(routing.shares);
    const int64_t ghosts = end_of(memory_.ghosts);
    ranks.attempt([&] {
      if (particles_.rows + ghosts > max_rows) {
        fail(ranks.call(), particles_.rows, " particles need ", ghosts, " ghosts; there may be ",
             max_rows, " in all");
      }
    });
    ranks.agree();

    state_.is_built = true;
    state_.owned = particles_.rows;
    state_.ghosts = static_cast<int32_t>(ghosts);
    ranks.channel().traffic.queries_sent = routing.departures.rows;
    ranks.channel().traffic.query_copies = routing.departures.copies;
  }

  Call<ExecutionSpace> call_;
  HaloState& state_;
  HaloMemory& memory_;
  Scratch kept_;
  Scratch passing_;
  const PointSet& positions_;
  const Cell& cell_;

  Clouds<Scalar> particles_;
  SearchCell checked_cell_;
  RankTree rank_tree_;
};

template <class ExecutionSpace, class... Lengths>
void build_halo(const ExecutionSpace& exec, HaloState& state, const PointSet& positions,
                const Cell& cell, const Lengths&... reach) {
  if (positions.coordinates.element == Element::float32) {
    HaloBuild<ExecutionSpace, float>(exec, state, positions, cell).run(reach...);
  } else {
    HaloBuild<ExecutionSpace, double>(exec, state, positions, cell).run(reach...);
  }
}

/// The packed rows of one exchange, in either direction.
struct PackedRows {
  std::byte* copies = nullptr;  // Of the owned particles, by slot.
  std::byte* ghosts = nullptr;
};

PackedRows check_and_carve(const Device& device, const HaloState& state, const Field& values) {
  const char* call = device.traits().call;
  if (!state.is_built) fail(call, "the halo is not built; call build first");
  require_rows(call, values, state.owned + state.ghosts, "particles and ghosts");
  return Scratch(device, &state.memory->passing).carve([&](Carver& carver) {
    return PackedRows{
        carver.take<std::byte>(state.memory->routing.routes.copies * row_bytes(values)),
        carver.take<std::byte>(state.ghosts * row_bytes(values))};
  });
}

/// Integers are added without a sign, which gives the same bits and cannot overflow.
template <class Body>
void with_summand(Element element, const Body& body) {
  if (element == Element::float32) return body(float{});
  if (element == Element::float64) return body(double{});
  element == Element::int32 ? body(uint32_t{}) : body(uint64_t{});
}

}  // namespace

std::shared_ptr<HaloMemory> make_halo_memory() {
  return std::make_shared<HaloMemory>();
}

template <class ExecutionSpace>
void HaloCalls<ExecutionSpace>::build(const ExecutionSpace& exec, HaloState& state,
                                      const PointSet& positions, const Cell& cell, double cutoff) {
  build_halo(exec, state, positions, cell, cutoff);
}

template <class ExecutionSpace>
void HaloCalls<ExecutionSpace>::build(const ExecutionSpace& exec, HaloState& state,
                                      const PointSet& positions, const Cell& cell,
                                      const Array& radii, const PairOptions& options) {
  build_halo(exec, state, positions, cell, radii, options);
}

template <class ExecutionSpace>
void HaloCalls<ExecutionSpace>::forward(const ExecutionSpace& exec, const HaloState& state,
                                        const Field& values) {
  Call call(exec, state.communicator, "plesio::distributed::Halo::forward");
  const Routing& routing = state.memory->routing;
  const auto width = static_cast<size_t>(row_bytes(values));
  PackedRows packed;
  call.ranks.attempt([&] {
    packed = check_and_carve(call.device, state, values);
    pack_field(call.device, values,
               ChosenRows{.list = routing.routes.rows, .count = routing.routes.copies},
               packed.copies);
  });
  call.exchange.run({{packed.copies, routing.shares, packed.ghosts, state.memory->ghosts, width}},
                    {{"the size of a row of values", static_cast<double>(width)}});
  call.ranks.finish([&] {
    unpack_field(call.device, values, ChosenRows{.first = state.owned, .count = state.ghosts},
                 packed.ghosts);
  });
}

template <class ExecutionSpace>
void HaloCalls<ExecutionSpace>::reverse_sum(const ExecutionSpace& exec, const HaloState& state,
                                            const Field& values, Element element) {
  Call call(exec, state.communicator, "plesio::distributed::Halo::reverse_sum");
  const Routing& routing = state.memory->routing;
  const auto width = static_cast<size_t>(row_bytes(values));
  PackedRows packed;
  call.ranks.attempt([&] {
    packed = check_and_carve(call.device, state, values);
    pack_field(call.device, values, ChosenRows{.first = state.owned, .count = state.ghosts},
               packed.ghosts);
  });
  call.exchange.run({{packed.ghosts, state.memory->ghosts, packed.copies, routing.shares, width}},
                    {{"the size of a row of values", static_cast<double>(width)},
                     {"the code for the type of values", static_cast<int>(element)}});
  call.ranks.finish([&] {
    if (routing.routes.copies == 0) return;
    with_summand(element, [&]<class T>(T) {
      const FieldWords<T> sums(values);
      call.device.for_each("plesio::add_ghosts", state.owned * sums.width(),
                           AddGhosts<T>{routing.routes, sums, reinterpret_cast<T*>(packed.copies)});
    });
  });
}

#define PLESIO_INSTANTIATE(Space) template struct HaloCalls<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::mpi
