// The entry points of distributed::Halo. A particle goes where a query with the cutoff as its
// radius would go.
#include <plesio/distributed/detail/calls.hpp>

#include "api/points/checks.hpp"
#include "distributed/call.hpp"
#include "distributed/fields.hpp"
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

template <class Scalar, class ExecutionSpace>
void build_halo(Call<ExecutionSpace>& call, HaloState& state, const PointSet& positions,
                const Cell& cell, double cutoff) {
  Collective& ranks = call.ranks;
  const auto& device = call.device;
  HaloMemory& memory = *state.memory;
  Scratch kept(device, &memory.kept);
  Scratch passing(device, &memory.passing);

  Router<Scalar> router{.radius = cutoff};
  SearchCell checked;
  ranks.attempt([&] {
    if (!(cutoff >= 0)) fail(ranks.call(), "cutoff is ", cutoff, "; it must be 0 or more");
    // Boxes are compared in double, where a large cutoff only brings more ghosts.
    if (cutoff < 1) pairs::require_in_range(ranks.call(), element_of<Scalar>(), "cutoff", cutoff);
    const CloudShape shape = check_points(device.traits(), positions, "positions");
    require_one_cloud(ranks.call(), shape, "positions");
    if (shape.dimensions > 3) {
      fail(ranks.call(), "positions have ", shape.dimensions,
           " coordinates; at most 3 are allowed");
    }
    const int dimensions = shape.dimensions == 0 ? 3 : shape.dimensions;
    checked = {ranks.call(), check_cell(ranks.call(), cell, element_of<Scalar>(), dimensions),
               element_of<Scalar>()};
    router.queries = read_points<Scalar>(device, passing, positions, shape);
    const int32_t bad = total_of(device, passing, "plesio::find_non_finite", shape.rows,
                                 FindNonFinite<Scalar>{router.queries});
    if (bad < shape.rows) fail(ranks.call(), "the position of particle ", bad, " is not finite");
  });
  Arguments arguments = describe_space(cell, element_of<Scalar>(), router.queries.dimensions);
  arguments.push_back({"cutoff", cutoff});
  ranks.agree(arguments);

  state.is_built = false;
  state.owned = state.ghosts = 0;
  memory.routing = {};
  router.rank_tree = gather_rank_tree(ranks, device, passing,
                                      survey(ranks, device, passing, router.queries, checked));
  ranks.attempt(
      [&] { memory.routing = plan_routes(device, kept, passing, router, {}, ranks.size()); });
  memory.ghosts = ranks.announce(memory.routing.shares);
  const int64_t ghosts = end_of(memory.ghosts);
  ranks.attempt([&] {
    if (router.queries.rows + ghosts > max_rows) {
      fail(ranks.call(), router.queries.rows, " particles need ", ghosts, " ghosts; there may be ",
           max_rows, " in all");
    }
  });
  ranks.agree();

  state.is_built = true;
  state.owned = router.queries.rows;
  state.ghosts = static_cast<int32_t>(ghosts);
  ranks.channel().traffic.queries_sent = memory.routing.departures.rows;
  ranks.channel().traffic.query_copies = memory.routing.departures.copies;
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
  Call call(exec, state.communicator, "plesio::distributed::Halo::build");
  if (positions.coordinates.element == Element::float32) {
    build_halo<float>(call, state, positions, cell, cutoff);
  } else {
    build_halo<double>(call, state, positions, cell, cutoff);
  }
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
    pack_field(call.device, values, {.list = routing.routes.rows, .count = routing.routes.copies},
               packed.copies);
  });
  call.exchange.run({{packed.copies, routing.shares, packed.ghosts, state.memory->ghosts, width}},
                    {{"the size of a row of values", static_cast<double>(width)}});
  call.ranks.finish([&] {
    unpack_field(call.device, values, {.first = state.owned, .count = state.ghosts}, packed.ghosts);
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
    pack_field(call.device, values, {.first = state.owned, .count = state.ghosts}, packed.ghosts);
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
