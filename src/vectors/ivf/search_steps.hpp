// The steps of an IVF-PQ search, for any device. Each back end specializes Scanner.
#pragma once

#include <vector>

#include "vectors/flat.hpp"
#include "vectors/ivf/plan.hpp"
#include "vectors/ivf/probing.hpp"
#include "vectors/ivf/scan.hpp"
#include "vectors/prepared_queries.hpp"

namespace plesio::detail::ivf {

/// Replaces each candidate's key by the exact one.
struct MeasureCandidates {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const int64_t id = candidates[i].index;
    if (!candidates[i].is_real()) return;
    const float key = exact_key(lanes, metric, static_cast<int>(vectors.columns),
                                queries.data + i / per_query * queries.stride,
                                [&](int64_t c) { return vectors.at<const float>(id, c); });
    if (lanes.leads()) measured[i] = key < infinity<float> ? Neighbor{id, key} : Neighbor::none();
  }

  Metric metric;
  Rows<float> queries;
  Matrix vectors;
  int32_t per_query;
  const Neighbor* candidates;
  Neighbor* measured;  // A copy of the candidates.
};

template <class AnyDevice>
class ListSearch {
 public:
  ListSearch(Carver& carver, const AnyDevice& device, const Search& search, const SearchPlan& plan,
             int64_t queries)
      : device_(device),
        search_(search),
        plan_(plan),
        pager_(carver, device.traits(), search.queries, queries),
        prober_(carver, centroids_of(search.store.shape, search.store.quantizers),
                search.store.contents, queries, search.probes),
        scanner_(carver, device, search, plan, queries),
        best_(carver.take<Neighbor>(queries * plan.k)),
        measured_(carver.take<Neighbor>(reranks() ? queries * plan.k : 0)) {}

  void run(Tiles<AnyDevice>& tiles, RowRange span) {
    int32_t kept = plan_.k;
    if (kept > 0) {
      const Rows<float> queries = pager_.fetch(device_, span);
      scanner_.run(device_, scan_of(queries, prober_.probe(device_, tiles, queries)), best_);
      if (reranks()) {
        kept = smaller(kept, search_.k);
        measure_candidates(queries);
        scanner_.select(device_, measured_, plan_.k, span.size(), kept, best_);
      }
    }
    write_results(device_, best_, kept, span, search_.k, search_.store.shape.metric,
                  search_.results);
  }

 private:
  bool reranks() const { return search_.options.rerank.vectors.given(); }

  Scan scan_of(const Rows<float>& queries, const Probe* probes) const {
    const IvfStore& store = search_.store;
    return Scan{.shape = store.shape,
                .blocks = Blocks(store, store.contents, AnyDevice::is_host),
                .directory = store.contents.directory,
                .centroids = store.quantizers.centroids,
                .center = store.quantizers.center,
                .table_codebooks = store.quantizers.table_codebooks,
                .allowed = AllowedIds(search_.options.allowed),
                .queries = queries,
                .probes = probes,
                .probe_stride = search_.probes,
                .probe_count = search_.probes,
                .k = plan_.k,
                .parts = plan_.parts,
                .fewest_part_blocks = plan_.fewest_part_blocks};
  }

  void measure_candidates(const Rows<float>& queries) const {
    const Array& vectors = search_.options.rerank.vectors;
    const int64_t count = int64_t{queries.span.size()} * plan_.k;
    const size_t bytes = count * sizeof(Neighbor);
    MeasureCandidates step{
        search_.store.shape.metric, queries, Matrix(vectors), plan_.k, best_, measured_};
    if (AnyDevice::is_host || vectors.device_accessible) {
      device_.copy(measured_, best_, bytes);
      return for_each_row(device_, "plesio::measure_candidates", count, step);
    }

    // Measuring a row on the host costs no more than gathering it for an upload.
    std::vector<Neighbor> candidates(count);
    std::vector<float> values((queries.span.size() - 1) * queries.stride + step.vectors.columns);
    device_.download(candidates.data(), best_, bytes);
    device_.download(values.data(), queries.data, values.size() * sizeof(float));
    step.queries.data = values.data();
    step.candidates = step.measured = candidates.data();
    for (int64_t i = 0; i < count; ++i) step(OneLane{}, i);
    device_.upload(measured_, candidates.data(), bytes);
  }

  const AnyDevice& device_;
  const Search& search_;
  const SearchPlan& plan_;
  Pager<float> pager_;
  Prober<AnyDevice> prober_;
  Scanner<AnyDevice> scanner_;
  Neighbor* best_;  // [query][k]
  Neighbor* measured_;
};

template <class AnyDevice>
void search_lists(const AnyDevice& device, const Search& search) {
  const DeviceTraits& traits = device.traits();
  SearchPlan plan = plan_search(traits, search);
  const RowRange all{0, static_cast<int32_t>(search.queries.extent[0])};
  // A tile's probes and parts are numbered with 32 bits.
  const int64_t most =
      smaller(page_rows(traits, search.queries), max_rows / larger(search.probes, plan.parts));
  Tiles tiles(device, search.options.workspace, search.store.shape.dimensions, plan.k);
  const auto layout = [&](Carver& carver, int64_t queries) {
    return ListSearch<AnyDevice>(carver, device, search, plan, queries);
  };
  if (search.options.method == Method::automatic && !tiles.leaves_room(layout))
    plan.filters = false;
  auto steps = tiles.carve(most, layout);
  for (int64_t done = 0; done < all.size(); done += tiles.rows()) {
    steps.run(tiles, all.slice(done, tiles.rows()));
  }
  report_plan(traits, plan.filters ? Method::gemm : Method::brute_force,
              {.plan = search.options.plan});
}

}  // namespace plesio::detail::ivf
