// Vector search from plain arguments to results, on any Device. Every front end enters here.
//
// A front end makes room for results in a function, which runs once the request has passed its
// checks.
#pragma once

#include <functional>
#include <optional>

#include "runtime/faults.hpp"
#include "vectors/flat.hpp"
#include "vectors/gemv.hpp"
#include "vectors/ivf_flat/ivf_flat.hpp"

namespace plesio::detail {

using ProvideViews = std::function<VectorViews()>;

/// Returns room for this many packed vectors.
using ProvideVectors = std::function<float*(int64_t)>;

/// Is told how many matches there are.
using ProvideMatches = std::function<vectors::MatchArrays(int64_t)>;

template <class AnyDevice>
struct FlatApi {
  static void add(const AnyDevice& device, FlatStore& store, const Array& vectors, const Array& ids,
                  const AddOptions& options);
  static int64_t remove(const AnyDevice& device, FlatStore& store, const Array& ids,
                        Workspace* workspace);
  static void reconstruct(const AnyDevice& device, const FlatStore& store, const Array& ids,
                          Workspace* workspace, const ProvideVectors& provide);
  static void search(const AnyDevice& device, const FlatStore& store, const Array& queries,
                     int64_t k, const VectorSearchOptions& options, const ProvideViews& provide,
                     Reporting reporting = Reporting::next_call);
  static void range_search(const AnyDevice& device, const FlatStore& store, const Array& queries,
                           double bound, const VectorSearchOptions& options,
                           const ProvideMatches& provide);
  static void gemv(const AnyDevice& device, const vectors::GemvCall& call);
};

struct ClusterArrays {
  float* centroids;
  int32_t* labels;
};

template <class AnyDevice>
struct IvfApi {
  static void kmeans(const AnyDevice& device, const Array& vectors, int64_t k,
                     const KMeansOptions& options, const std::function<ClusterArrays()>& provide);
  static void train(const AnyDevice& device, IvfStore& store, const Array& vectors,
                    const TrainOptions& options);
  static void add(const AnyDevice& device, IvfStore& store, const Array& vectors, const Array& ids,
                  const AddOptions& options);
  static int64_t remove(const AnyDevice& device, IvfStore& store, const Array& ids,
                        Workspace* workspace);
  static void reconstruct(const AnyDevice& device, const IvfStore& store, const Array& ids,
                          Workspace* workspace, const ProvideVectors& provide);
  static void search(const AnyDevice& device, const IvfStore& store, const Array& queries,
                     int64_t k, int64_t probes, const IvfPqSearchOptions& options,
                     const ProvideViews& provide, Reporting reporting = Reporting::next_call);
  static std::optional<int64_t> probes_for(const AnyDevice& device, const IvfStore& store,
                                           const Array& queries, int64_t k, double recall,
                                           const Array& vectors, const IvfPqSearchOptions& options);
};

/// Vectors are reconstructed from its flat part.
template <class AnyDevice>
struct IvfFlatApi {
  static void train(const AnyDevice& device, IvfFlatStore& store, const Array& vectors,
                    const TrainOptions& options);
  static void add(const AnyDevice& device, IvfFlatStore& store, const Array& vectors,
                  const Array& ids, const AddOptions& options);
  static int64_t remove(const AnyDevice& device, IvfFlatStore& store, const Array& ids,
                        Workspace* workspace);
  static void search(const AnyDevice& device, const IvfFlatStore& store, const Array& queries,
                     int64_t k, int64_t probes, const VectorSearchOptions& options,
                     const ProvideViews& provide, Reporting reporting = Reporting::next_call);
  static void range_search(const AnyDevice& device, const IvfFlatStore& store, const Array& queries,
                           double bound, int64_t probes, const VectorSearchOptions& options,
                           const ProvideMatches& provide);
  static std::optional<int64_t> probes_for(const AnyDevice& device, const IvfFlatStore& store,
                                           const Array& queries, int64_t k, double recall,
                                           const VectorSearchOptions& options);
};

}  // namespace plesio::detail
