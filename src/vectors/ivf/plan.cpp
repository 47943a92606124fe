#include "vectors/ivf/plan.hpp"

#include "runtime/errors.hpp"
#include "vectors/ivf/codes.hpp"
#include "vectors/ivf/lists.hpp"
#include "vectors/ivf/tuning.hpp"

namespace plesio::detail::ivf {

int64_t missing_terms(const IvfStore& store) {
  const bool lacks_them = store.shape.metric == Metric::squared_l2 && !store.has_terms();
  return lacks_them ? int64_t{store.contents.blocks_used} * block_slots : 0;
}

SearchPlan plan_search(const DeviceTraits& device, const Search& search) {
  using namespace limits;
  const IvfShape& shape = search.store.shape;
  const IvfContents& contents = search.store.contents;
  const int64_t queries = larger<int64_t>(search.queries.extent[0], 1);
  const int64_t most_codes = most_probed(contents, search.probes);

  SearchPlan plan;
  plan.k = static_cast<int32_t>(smaller<int64_t>(search.candidates, most_codes));

  // A part should have far more codes than it keeps.
  const int64_t tasks = device.processors * (device.is_host ? 1 : device_tasks_per_processor);
  const int64_t to_occupy = divide_up(tasks, queries);
  const int64_t to_balance = device.is_host ? 1 : divide_up(contents.longest_list, most_part_codes);
  const int64_t part_codes = larger(larger(fewest_part_codes, int64_t{16} * plan.k),
                                    usual_list(contents) * search.probes / to_occupy);
  plan.parts = static_cast<int>(
      clamp<int64_t>(divide_up(most_codes, part_codes), 1, larger(to_occupy, to_balance)));
  plan.fewest_part_blocks = blocks_for(part_codes);

  const Method method = search.options.method;
  const bool is_native = device.backend == Backend::native;
  if (method == Method::gemm && !is_native)
    fail(device.call, "method gemm needs the native back end");
  const bool pays = queries * search.probes >= filter_queries_per_list * shape.lists &&
                    usual_list(contents) * search.probes * larger(shape.dimensions, 128) >=
                        filter_values_per_neighbor * plan.k;
  plan.filters =
      plan.k > 0 && (method == Method::automatic ? is_native && pays : method == Method::gemm);
  return plan;
}

}  // namespace plesio::detail::ivf
