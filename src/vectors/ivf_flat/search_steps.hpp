// The steps of an IVF-Flat search, for any device.
#pragma once

#include "vectors/ivf/list_tiles.hpp"
#include "vectors/ivf/probing.hpp"
#include "vectors/ivf_flat/coarse.hpp"
#include "vectors/prepared_queries.hpp"

namespace plesio::detail::ivf {

/// A back end's kernels for one tile of queries, and their buffers:
///
///     Low, sketch_width(dimensions)     as for a Matcher
///     ListMatcher(carver, device, search, shape)
///     sketcher(device)                  called once, before all else
///     match(device, pairs, queries)     leaves `pairs.best` sorted
template <class AnyDevice, class Value>
class ListMatcher;

/// Lets each query meet those of its probed rows whose numbers are in `window`.
struct OpenWindow {
  PLESIO_INLINE void operator()(int64_t slot) const {
    queries[slot].rows = RowRange{0, probed.count(slot)}.within(window);
  }

  ProbedRows probed;
  Query<float>* queries;
  RowRange window = {0, largest<int32_t>};
};

template <class AnyDevice, class Value>
class WholeVectorSearch {
  using Kernels = ListMatcher<AnyDevice, Value>;

 public:
  static Method run(const AnyDevice& device, const FlatSearch& search) {
    const DeviceTraits& traits = device.traits();
    TileShape whole = whole_shape(traits, search);
    // A tile's probes are numbered with 32 bits.
    const int64_t most =
        smaller(page_rows(traits, search.of_all.queries), max_rows / search.probes);
    Tiles tiles(device, search.workspace, whole.dimensions, whole.k);
    const auto layout = [&](Carver& carver, int64_t queries) {
      TileShape shape = whole;
      shape.queries = queries;
      return WholeVectorSearch(carver, device, search, shape);
    };
    if (search.of_all.method == Method::automatic && !tiles.leaves_room(layout))
      whole.filters = false;
    tiles.carve(most, layout).search_all(tiles, {0, static_cast<int32_t>(whole.queries)});
    return whole.filters ? Method::gemm : Method::brute_force;
  }

 private:
  WholeVectorSearch(Carver& carver, const AnyDevice& device, const FlatSearch& search,
                    const TileShape& shape)
      : device_(device),
        search_(search),
        queries_(carver, device.traits(), search.of_all, shape,
                 Kernels::sketch_width(shape.dimensions)),
        coarse_(carver, search.store.flat, shape.queries),
        prober_(carver, centroids_of(search.store), search.store.lists, shape.queries,
                search.probes),
        starts_(carver.take<int32_t>(shape.queries * search.probes)),
        kernels_(carver, device.traits(), search, shape) {}

  void search_all(Tiles<AnyDevice>& tiles, RowRange all) {
    const IvfLists& lists = search_.store.lists;
    const RowRange rows{0, static_cast<int32_t>(lists.size)};
    const auto sketcher = kernels_.sketcher(device_);
    for (int64_t done = 0; done < all.size(); done += tiles.rows()) {
      const RowRange span = all.slice(done, tiles.rows());
      Pairs<Value> pairs = queries_.start(device_, {span, rows, {0, 1}}, sketcher);
      const Probe* probes = prober_.probe(device_, tiles, coarse_.of(device_, pairs.queries));
      pairs.rows = {static_cast<const Value*>(search_.of_all.rows.data), pairs.dimensions, rows};
      pairs.probed = number_rows(device_, lists, probes, span.size(), search_.probes, starts_);
      device_.for_each("plesio::open_window", span.size(),
                       OpenWindow{pairs.probed, queries_.queries});
      kernels_.match(device_, pairs, queries_);
      queries_.finish(device_, pairs);
    }
  }

  const AnyDevice& device_;
  const FlatSearch& search_;
  PreparedQueries<Value, typename Kernels::Low> queries_;
  CoarseRows<float> coarse_;
  Prober<AnyDevice> prober_;
  int32_t* starts_;
  Kernels kernels_;
};

template <class AnyDevice>
Method search_lists(const AnyDevice& device, const FlatSearch& search) {
  const VectorSearch& all = search.of_all;
  const bool wants_nothing = all.k == 0 && all.matched.count == nullptr;
  if (search.probes == search.store.list_count || search.store.lists.size == 0 || wants_nothing) {
    Scratch scratch(device, search.workspace);
    return search_vectors(device, scratch, scratch.budget(), all);
  }
  return all.rows.element == Element::float16
             ? WholeVectorSearch<AnyDevice, Half>::run(device, search)
             : WholeVectorSearch<AnyDevice, float>::run(device, search);
}

}  // namespace plesio::detail::ivf
