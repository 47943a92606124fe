// The native search. A large batch scans only each query's first lists, to learn a threshold for
// the filter, which takes the rest.
#include <optional>

#include "vectors/cuda/support.cuh"
#include "vectors/ivf/cuda/scan.hpp"

#include "vectors/ivf/search_steps.hpp"

// Flat search is compiled in a file of its own.
extern template plesio::Method plesio::detail::vectors::search_vectors(const CudaDevice&, Scratch&,
                                                                       size_t, const VectorSearch&);

namespace plesio::detail::ivf {

template <>
class Scanner<CudaDevice> {
 public:
  Scanner(Carver& carver, const CudaDevice& device, const Search& search, const SearchPlan& plan,
          int64_t queries)
      : buffers_(carver, device, search.store.shape, plan, queries),
        seed_probes_(plan.seed_probes) {
    if (plan.filters && plan.seed_probes < search.probes) {
      filter_.emplace(carver, device, search, plan, queries);
    }
  }

  void run(const CudaDevice& device, const Scan& scan, Neighbor* best) const {
    Survivors survivors;
    if (filter_) {
      Scan seeds = scan;
      seeds.probe_count = seed_probes_;
      scan_lists(device, seeds, buffers_, {}, best);
      survivors = filter_->run(device, scan, best);
      merge_survivors(device, survivors, scan.queries.span.size(), scan.k, buffers_, best);
    }
    scan_lists(device, scan, buffers_, survivors, best);
  }

  void select(const CudaDevice& device, const Neighbor* from, int64_t count, int64_t queries,
              int32_t k, Neighbor* to) const {
    select_best(device, from, count, queries, k, buffers_, to);
  }

 private:
  ScanBuffers buffers_;
  int32_t seed_probes_;
  std::optional<ListFilter> filter_;
};

template void search_lists(const CudaDevice&, const Search&);

}  // namespace plesio::detail::ivf
