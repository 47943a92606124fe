// Defines what api.hpp declares. One file per back end includes it.
#pragma once

#include "api/vectors/api.hpp"
#include "api/vectors/query_audit.hpp"
#include "vectors/ivf/recall.hpp"

namespace plesio::detail {

/// For both indexes of whole vectors. `run(search)` returns the method that it used.
template <class AnyDevice, class Run>
void find_best(const AnyDevice& device, const FlatStore& store, vectors::VectorSearch search,
               const VectorSearchOptions& options, const ProvideViews& provide, Reporting reporting,
               const Run& run) {
  search.results = provide();
  vectors::check_results(device.traits(), store, search);
  with_audited_queries(device, options.workspace, reporting, search.metric, store.contents.scale,
                       search.queries, search.results,
                       [&] { vectors::report_plan(device.traits(), run(search), options); });
}

template <class AnyDevice, class Run>
void find_matches(const AnyDevice& device, const FlatStore& store,
                  const vectors::VectorSearch& search, const VectorSearchOptions& options,
                  const ProvideMatches& provide, const Run& run) {
  with_audited_queries(device, options.workspace, Reporting::at_once, search.metric,
                       store.contents.scale, search.queries, {}, [&] {
                         const size_t budget = Scratch(device, options.workspace).budget();
                         vectors::report_plan(
                             device.traits(),
                             vectors::search_range(device, budget, search, run, provide), options);
                       });
}

template <class AnyDevice>
auto among_all_rows(const AnyDevice& device, Workspace* workspace) {
  return [&device, workspace](const vectors::VectorSearch& search) {
    Scratch scratch(device, workspace);
    return vectors::search_vectors(device, scratch, scratch.budget(), search);
  };
}

template <class AnyDevice>
auto among_lists(const AnyDevice& device, const IvfFlatStore& store, int64_t probes,
                 Workspace* workspace) {
  const char* call = device.traits().call;
  ivf::require_trained(call, store.is_trained());
  return [&device, &store, workspace, probes = ivf::checked_probes(call, probes, store.list_count)](
             const vectors::VectorSearch& search) {
    return ivf::search_lists(device, ivf::FlatSearch{store, search, probes, workspace});
  };
}

template <class AnyDevice>
void FlatApi<AnyDevice>::add(const AnyDevice& device, FlatStore& store, const Array& vectors,
                             const Array& ids, const AddOptions& options) {
  vectors::add_vectors(device, store, vectors, ids, options, vectors::Origin::caller);
}

template <class AnyDevice>
int64_t FlatApi<AnyDevice>::remove(const AnyDevice& device, FlatStore& store, const Array& ids,
                                   Workspace* workspace) {
  return vectors::remove_vectors(device, store, ids, workspace);
}

template <class AnyDevice>
void FlatApi<AnyDevice>::reconstruct(const AnyDevice& device, const FlatStore& store,
                                     const Array& ids, Workspace* workspace,
                                     const ProvideVectors& provide) {
  vectors::reconstruct_vectors(device, store, ids, workspace, provide);
}

template <class AnyDevice>
void FlatApi<AnyDevice>::search(const AnyDevice& device, const FlatStore& store,
                                const Array& queries, int64_t k, const VectorSearchOptions& options,
                                const ProvideViews& provide, Reporting reporting) {
  find_best(device, store, vectors::nearest_search(device.traits(), store, queries, k, options),
            options, provide, reporting, among_all_rows(device, options.workspace));
}

template <class AnyDevice>
void FlatApi<AnyDevice>::range_search(const AnyDevice& device, const FlatStore& store,
                                      const Array& queries, double bound,
                                      const VectorSearchOptions& options,
                                      const ProvideMatches& provide) {
  find_matches(device, store,
               vectors::range_search(device.traits(), store, queries, bound, options), options,
               provide, among_all_rows(device, options.workspace));
}

template <class AnyDevice>
void FlatApi<AnyDevice>::gemv(const AnyDevice& device, const vectors::GemvCall& call) {
  vectors::check_gemv(device.traits(), call);
  vectors::gemv(device, call);
}

template <class AnyDevice>
void IvfApi<AnyDevice>::kmeans(const AnyDevice& device, const Array& vectors, int64_t k,
                               const KMeansOptions& options,
                               const std::function<ClusterArrays()>& provide) {
  ivf::check_kmeans(device.traits(), vectors, k, options);
  const ClusterArrays found = provide();
  ivf::Updates<AnyDevice>::kmeans(device, vectors, static_cast<int32_t>(k), options,
                                  found.centroids, found.labels);
}

template <class AnyDevice>
void IvfApi<AnyDevice>::train(const AnyDevice& device, IvfStore& store, const Array& vectors,
                              const TrainOptions& options) {
  ivf::check_training(device.traits(), store, vectors, options);
  ivf::Updates<AnyDevice>::train(device, store, vectors, options);
}

template <class AnyDevice>
void IvfApi<AnyDevice>::add(const AnyDevice& device, IvfStore& store, const Array& vectors,
                            const Array& ids, const AddOptions& options) {
  ivf::check_addition(device.traits(), store, vectors, ids);
  ivf::Updates<AnyDevice>::add(device, store, vectors, ids, options);
}

template <class AnyDevice>
int64_t IvfApi<AnyDevice>::remove(const AnyDevice& device, IvfStore& store, const Array& ids,
                                  Workspace* workspace) {
  vectors::check_ids(device.traits(), ids);
  return ivf::Updates<AnyDevice>::remove(device, store, ids, workspace);
}

template <class AnyDevice>
void IvfApi<AnyDevice>::reconstruct(const AnyDevice& device, const IvfStore& store,
                                    const Array& ids, Workspace* workspace,
                                    const ProvideVectors& provide) {
  vectors::check_ids(device.traits(), ids);
  ivf::Updates<AnyDevice>::reconstruct(device, store, ids, workspace, provide(ids.extent[0]));
}

template <class AnyDevice>
void IvfApi<AnyDevice>::search(const AnyDevice& device, const IvfStore& store, const Array& queries,
                               int64_t k, int64_t probes, const IvfPqSearchOptions& options,
                               const ProvideViews& provide, Reporting reporting) {
  ivf::Search search = ivf::checked_search(device.traits(), store, queries, k, probes, options);
  search.results = provide();
  ivf::check_results(device.traits(), search);
  with_audited_queries(device, options.workspace, reporting, store.shape.metric,
                       store.quantizers.scale, queries, search.results,
                       [&] { ivf::search_lists(device, search); });
}

template <class AnyDevice>
std::optional<int64_t> IvfApi<AnyDevice>::probes_for(const AnyDevice& device, const IvfStore& store,
                                                     const Array& queries, int64_t k, double recall,
                                                     const Array& vectors,
                                                     const IvfPqSearchOptions& options) {
  ivf::Search exact = ivf::checked_search(device.traits(), store, queries, k, 1, options);
  ivf::check_originals(device.traits(), store, vectors);
  const auto search_exactly = [&](int64_t kept, const VectorViews& results) {
    exact.k = static_cast<int32_t>(kept);
    exact.results = results;
    ivf::Updates<AnyDevice>::search_originals(device, exact, vectors);
  };
  const auto probe = [&](int64_t kept, int64_t probes, const VectorViews& results) {
    search(
        device, store, queries, kept, probes, options, [&] { return results; }, Reporting::at_once);
  };
  return ivf::least_probes(
      device, {queries.extent[0], k, store.contents.size, store.shape.lists, search_exactly, probe},
      recall);
}

template <class AnyDevice>
void IvfFlatApi<AnyDevice>::train(const AnyDevice& device, IvfFlatStore& store,
                                  const Array& vectors, const TrainOptions& options) {
  ivf::check_training(device.traits(), store, vectors, options);
  ivf::FlatUpdates<AnyDevice>::train(device, store, vectors, options);
}

template <class AnyDevice>
void IvfFlatApi<AnyDevice>::add(const AnyDevice& device, IvfFlatStore& store, const Array& vectors,
                                const Array& ids, const AddOptions& options) {
  ivf::check_addition(device.traits(), store, vectors, ids);
  ivf::FlatUpdates<AnyDevice>::add(device, store, vectors, ids, options);
}

template <class AnyDevice>
int64_t IvfFlatApi<AnyDevice>::remove(const AnyDevice& device, IvfFlatStore& store,
                                      const Array& ids, Workspace* workspace) {
  return ivf::FlatUpdates<AnyDevice>::remove(device, store, ids, workspace);
}

template <class AnyDevice>
void IvfFlatApi<AnyDevice>::search(const AnyDevice& device, const IvfFlatStore& store,
                                   const Array& queries, int64_t k, int64_t probes,
                                   const VectorSearchOptions& options, const ProvideViews& provide,
                                   Reporting reporting) {
  const auto run = among_lists(device, store, probes, options.workspace);
  find_best(device, store.flat,
            vectors::nearest_search(device.traits(), store.flat, queries, k, options), options,
            provide, reporting, run);
}

template <class AnyDevice>
void IvfFlatApi<AnyDevice>::range_search(const AnyDevice& device, const IvfFlatStore& store,
                                         const Array& queries, double bound, int64_t probes,
                                         const VectorSearchOptions& options,
                                         const ProvideMatches& provide) {
  const auto run = among_lists(device, store, probes, options.workspace);
  find_matches(device, store.flat,
               vectors::range_search(device.traits(), store.flat, queries, bound, options), options,
               provide, run);
}

template <class AnyDevice>
std::optional<int64_t> IvfFlatApi<AnyDevice>::probes_for(const AnyDevice& device,
                                                         const IvfFlatStore& store,
                                                         const Array& queries, int64_t k,
                                                         double recall,
                                                         const VectorSearchOptions& options) {
  ivf::require_trained(device.traits().call, store.is_trained());
  vectors::nearest_search(device.traits(), store.flat, queries, k, options);
  const auto probe = [&](int64_t kept, int64_t probes, const VectorViews& results) {
    search(
        device, store, queries, kept, probes, options, [&] { return results; }, Reporting::at_once);
  };
  const auto search_exactly = [&](int64_t kept, const VectorViews& results) {
    probe(kept, store.list_count, results);
  };
  return ivf::least_probes(
      device, {queries.extent[0], k, store.lists.size, store.list_count, search_exactly, probe},
      recall);
}

#define PLESIO_INSTANTIATE_VECTOR_APIS(AnyDevice) \
  template struct FlatApi<AnyDevice>;             \
  template struct IvfApi<AnyDevice>;              \
  template struct IvfFlatApi<AnyDevice>;

}  // namespace plesio::detail
