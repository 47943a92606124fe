// The entry points of distributed::ShapeIndex.
#include "distributed/fetch.hpp"
#include "distributed/shapes/search.hpp"

namespace plesio::detail::mpi {

namespace {

/// The boxes of the lowest level of a tree that has few enough.
template <class Scalar>
std::vector<Box<Scalar>> summary_of(const Device& device, const shapes::ShapeTree<Scalar>& tree) {
  constexpr int most_boxes = 256;
  if (tree.size == 0) return {};
  int level = 0;
  while (node_at(tree.size - 1, level) >= most_boxes) ++level;
  std::vector<Box<Scalar>> boxes(node_at(tree.size - 1, level) + 1);
  const auto families = download_array(device, tree.boxes + tree.family(level, 0),
                                       divide_up(std::ssize(boxes), fanout));
  for (size_t node = 0; node < boxes.size(); ++node)
    boxes[node] = families[node / fanout][node % fanout];
  return boxes;
}

/// A rank without shapes may have given Views without columns.
shapes::ShapeSet with_dimensions(shapes::ShapeSet empty, int64_t dimensions) {
  for (PointSet* rows : {&empty.first, &empty.second}) {
    rows->coordinates.extent[0] = 0;
    rows->coordinates.extent[1] = dimensions;
  }
  return empty;
}

}  // namespace

template <class ExecutionSpace, class Scalar>
void ShapeIndexCalls<ExecutionSpace, Scalar>::store(const ExecutionSpace& exec, State& state,
                                                    const shapes::ShapeSet& given,
                                                    const ShapeOptions& options) {
  using Local = shapes::ShapeCalls<ExecutionSpace, Scalar>;
  Call call(exec, state.communicator,
            state.memory ? "plesio::distributed::ShapeIndex::rebuild"
                         : "plesio::distributed::ShapeIndex");
  Collective& ranks = call.ranks;
  int32_t count = 0;
  int own_dimensions = 0;
  ranks.attempt([&] {
    if (given.form != shapes::QueryForm::shapes)
      fail(ranks.call(), "give shapes, such as plesio::boxes");
    const shapes::CheckedSet checked = check_set(call.device.traits(), given);
    count = checked.count;
    own_dimensions = checked.first.dimensions;
  });
  Arguments arguments = describe_space({}, element_of<Scalar>(), own_dimensions);
  arguments.push_back({"the kind of the shapes", static_cast<int>(given.kind)});
  const int64_t dimensions = ranks.agree(arguments, own_dimensions);

  // Built beside the old one, which stays if any rank fails.
  const auto next = std::make_shared<ShapeIndexMemory<Scalar, Memory>>();
  std::vector<Box<Scalar>> summary;
  ranks.attempt([&] {
    Local::store(exec, count != 0 ? given : with_dimensions(given, dimensions), {}, options,
                 next->own);
    summary = summary_of(call.device, next->own->tree);
  });
  const std::vector<int64_t> counts = ranks.gather(std::ssize(summary));
  std::vector<Box<Scalar>> all = ranks.gather(summary, counts);
  const std::vector<int64_t> sizes = ranks.gather(count);
  ranks.attempt([&] {
    std::vector<int32_t> owners;
    std::vector<Scalar> sides;
    for (int rank = 0; rank < ranks.size(); ++rank) owners.insert(owners.end(), counts[rank], rank);
    for (const Box<Scalar>& box : all) {
      sides.insert(sides.end(), std::begin(box.low), std::end(box.low));
      sides.insert(sides.end(), std::begin(box.high), std::end(box.high));
    }
    next->owners =
        allocate_view<decltype(next->owners)>(exec, ranks.call(), "plesio::owners", owners.size());
    call.device.upload(next->owners.data(), owners.data(), owners.size() * sizeof(int32_t));
    Scratch scratch(call.device, nullptr);
    Scalar* low = upload_array(call.device, scratch, sides);
    const auto corners = [&](int first) {
      return PointSet{rows_at(all.empty() ? low : low + first, {std::ssize(all), dimensions}, 6)};
    };
    Local::store(exec, shapes::ShapeSet{.first = corners(0), .second = corners(3)}, {}, options,
                 next->boxes);
  });
  ranks.agree();

  if (!state.memory) state.memory = next;
  std::tie(state.memory->own, state.memory->boxes, state.memory->owners) =
      std::tuple(next->own, next->boxes, next->owners);
  state.offsets = offsets_of(sizes);
  state.dimensions = static_cast<int>(dimensions);
}

template <class ExecutionSpace, class Scalar>
void ShapeIndexCalls<ExecutionSpace, Scalar>::closest(
    const ExecutionSpace& exec, const State& state, const shapes::ShapeSet& points,
    const ClosestOptions& options, distributed::ClosestPoints<Scalar, Memory>& results) {
  of_shapes::RemoteSearch<ExecutionSpace, Scalar>(exec, state,
                                                  "plesio::distributed::ShapeIndex::closest",
                                                  points, options.backend, options.workspace)
      .closest(options.max_radius, results);
}

template <class ExecutionSpace, class Scalar>
void ShapeIndexCalls<ExecutionSpace, Scalar>::locate(
    const ExecutionSpace& exec, const State& state, const shapes::ShapeSet& points,
    const ShapeOptions& options, distributed::Locations<Scalar, Memory>& results) {
  of_shapes::RemoteSearch<ExecutionSpace, Scalar>(exec, state,
                                                  "plesio::distributed::ShapeIndex::locate", points,
                                                  options.backend, options.workspace)
      .locate(results);
}

template <class ExecutionSpace, class Scalar>
void ShapeIndexCalls<ExecutionSpace, Scalar>::overlaps(
    const ExecutionSpace& exec, const State& state, const shapes::ShapeSet& queries,
    const OverlapOptions& options, distributed::Matches<Scalar, Memory>& results) {
  of_shapes::RemoteSearch<ExecutionSpace, Scalar>(exec, state,
                                                  "plesio::distributed::ShapeIndex::overlaps",
                                                  queries, options.backend, options.workspace)
      .overlaps(options, results);
}

template <class ExecutionSpace, class Scalar>
void ShapeIndexCalls<ExecutionSpace, Scalar>::fetch(const ExecutionSpace& exec, const State& state,
                                                    const FetchRequest& request) {
  Call call(exec, state.communicator, "plesio::distributed::ShapeIndex::fetch");
  fetch_values(call, state.memory->passing, request, state.offsets, "shape");
}

#define PLESIO_INSTANTIATE(Space)                \
  template struct ShapeIndexCalls<Space, float>; \
  template struct ShapeIndexCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::mpi
