// Vector search from plain arguments to results, on any Device. Every front end enters here.
//
// A front end makes room for results in a function, which runs once the request has passed its
// checks.
#pragma once

#include <functional>

#include "runtime/faults.hpp"
#include "vectors/flat.hpp"
#include "vectors/gemv.hpp"
#include "vectors/ivf/ivf.hpp"

namespace plesio::detail {

using ProvideViews = std::function<VectorViews()>;

/// Returns room for this many packed vectors.
using ProvideVectors = std::function<float*(int64_t)>;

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
  /// `provide` is told how many matches there are.
  static void range_search(const AnyDevice& device, const FlatStore& store, const Array& queries,
                           double bound, const VectorSearchOptions& options,
                           const std::function<vectors::MatchArrays(int64_t)>& provide);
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
};

}  // namespace plesio::detail
