// Defines FlatApi and IvfApi. One file per back end includes it.
#pragma once

#include "api/vectors/api.hpp"
#include "api/vectors/query_audit.hpp"

namespace plesio::detail {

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
  vectors::VectorSearch search =
      vectors::nearest_search(device.traits(), store, queries, k, options);
  search.results = provide();
  vectors::check_results(device.traits(), store, search);
  with_audited_queries(device, options.workspace, reporting, search.metric, store.contents.scale,
                       queries, search.results, [&] {
                         Scratch scratch(device, options.workspace);
                         vectors::report_plan(
                             device.traits(),
                             vectors::search_vectors(device, scratch, scratch.budget(), search),
                             options);
                       });
}

template <class AnyDevice>
void FlatApi<AnyDevice>::range_search(const AnyDevice& device, const FlatStore& store,
                                      const Array& queries, double bound,
                                      const VectorSearchOptions& options,
                                      const std::function<vectors::MatchArrays(int64_t)>& provide) {
  const vectors::VectorSearch search =
      vectors::range_search(device.traits(), store, queries, bound, options);
  with_audited_queries(device, options.workspace, Reporting::at_once, search.metric,
                       store.contents.scale, queries, {}, [&] {
                         Scratch scratch(device, options.workspace);
                         vectors::report_plan(
                             device.traits(),
                             vectors::search_range(device, scratch, search, provide), options);
                       });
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

#define PLESIO_INSTANTIATE_VECTOR_APIS(AnyDevice) \
  template struct FlatApi<AnyDevice>;             \
  template struct IvfApi<AnyDevice>;

}  // namespace plesio::detail
