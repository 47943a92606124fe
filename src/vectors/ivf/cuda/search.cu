// The native search of IVF-PQ. A large batch is filtered, and only the queries that overflow there
// are scanned.
#include <optional>

#include "vectors/cuda/support.cuh"
#include "vectors/ivf/cuda/scan.hpp"
#include "vectors/ivf/search_steps.hpp"

namespace plesio::detail::ivf {

template <>
class Scanner<CudaDevice> {
 public:
  Scanner(Carver& carver, const CudaDevice& device, const Search& search, const SearchPlan& plan,
          int64_t queries)
      : buffers_(carver, device, search.store.shape, plan, queries) {
    if (plan.filters) filter_.emplace(carver, search, plan, queries);
  }

  void run(const CudaDevice& device, const Scan& scan, Neighbor* best) const {
    MeasuredSurvivors survivors;
    if (filter_) {
      Scan seeds = scan;
      seeds.probe_count = filter_->seed_probes();
      if (seeds.probe_count > 0) scan_lists(device, seeds, buffers_, {}, best);
      survivors = filter_->run(device, scan, best);
      select_survivors(device, survivors, scan.queries.span.size(), scan.k, buffers_, best);
    }
    scan_lists(device, scan, buffers_, survivors, best);
  }

  void select(const CudaDevice& device, const Neighbor* from, int64_t count, int64_t queries,
              int32_t k, Neighbor* to) const {
    select_best(device, from, count, queries, k, buffers_, to);
  }

 private:
  ScanBuffers buffers_;
  std::optional<CodeFilter> filter_;
};

template void search_lists(const CudaDevice&, const Search&);

}  // namespace plesio::detail::ivf
