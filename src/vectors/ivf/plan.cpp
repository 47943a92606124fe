#include "vectors/ivf/plan.hpp"

#include "runtime/errors.hpp"
#include "vectors/ivf/codes.hpp"
#include "vectors/ivf/tuning.hpp"

namespace plesio::detail::ivf {
namespace {

/// What the filter needs and this search lacks, or null.
const char* filter_lacks(const DeviceTraits& device, const IvfStore& store) {
  const IvfShape& shape = store.shape;
  if (device.backend != Backend::native) return "the native back end";
  if (shape.metric == Metric::squared_l2 && !store.has_terms()) return "precomputed terms";
  if (shape.subquantizers * quads_per_subquantizer(shape) > most_filtered_quads) {
    return "at most 256 dimensions, with each subquantizer's rounded up to a multiple of 4";
  }
  return nullptr;
}

}  // namespace

SearchPlan plan_search(const DeviceTraits& device, const Search& search) {
  using namespace limits;
  const IvfShape& shape = search.store.shape;
  const IvfContents& contents = search.store.contents;
  const int64_t queries = larger<int64_t>(search.queries.extent[0], 1);
  const int64_t most_codes = smaller(contents.size, int64_t{search.probes} * contents.longest_list);
  const int64_t usual_list = divide_up(larger<int64_t>(contents.size, 1), shape.lists);

  SearchPlan plan;
  plan.k = static_cast<int32_t>(smaller<int64_t>(search.candidates, most_codes));
  plan.probes_directly =
      !device.is_host && queries * shape.lists <= direct_probing_values / shape.dimensions;

  // A part should have far more codes than it keeps.
  const int64_t tasks = device.processors * (device.is_host ? 1 : device_tasks_per_processor);
  const int64_t to_occupy = divide_up(tasks, queries);
  const int64_t to_balance = device.is_host ? 1 : divide_up(contents.longest_list, most_part_codes);
  const int64_t part_codes = larger(larger(fewest_part_codes, int64_t{16} * plan.k),
                                    usual_list * search.probes / to_occupy);
  plan.parts = static_cast<int>(
      clamp<int64_t>(divide_up(most_codes, part_codes), 1, larger(to_occupy, to_balance)));
  plan.fewest_part_blocks = blocks_for(part_codes);

  const Method method = search.options.method;
  const char* lacks = filter_lacks(device, search.store);
  if (method == Method::gemm && lacks != nullptr) fail(device.call, "method gemm needs ", lacks);
  plan.seed_probes = static_cast<int32_t>(
      clamp<int64_t>(divide_up(seed_codes_per_neighbor * plan.k, usual_list), 1, search.probes));
  const int64_t filtered = search.probes - plan.seed_probes;
  const bool pays =
      filtered >= plan.seed_probes && queries * filtered >= filter_queries_per_list * shape.lists;
  plan.filters = method == Method::automatic ? lacks == nullptr && pays : method == Method::gemm;
  return plan;
}

}  // namespace plesio::detail::ivf
