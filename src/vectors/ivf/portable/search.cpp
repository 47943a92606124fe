#include "vectors/ivf/portable/scan.hpp"
#include "vectors/ivf/search_steps.hpp"
#include "vectors/portable/support.hpp"

namespace plesio::detail::ivf {

template <class Space>
class Scanner<PortableDevice<Space>> {
  using Portable = PortableDevice<Space>;

  static constexpr size_t most_scratch_table_bytes = 32 << 10;

 public:
  Scanner(Carver& carver, const Portable& device, const Search& search, const SearchPlan& plan,
          int64_t queries)
      : table_size_(search.store.shape.subquantizers << search.store.shape.bits),
        look_ups_(static_cast<double>(search.store.contents.size) / search.store.shape.lists *
                  search.probes * search.store.shape.subquantizers) {
    const int64_t tasks = queries * plan.parts;
    int64_t tables = table_size_ * sizeof(float) > most_scratch_table_bytes ? tasks : 0;
    if (Portable::is_host) tables = smaller<int64_t>(tasks, device.traits().processors);
    tables_ = carver.take<float>(tables * table_size_);
    part_lists_ = carver.take<Neighbor>(plan.parts > 1 ? tasks * plan.k : 0);
  }

  void run(const Portable& device, const Scan& scan, Neighbor* best) const {
    const int64_t queries = scan.queries.span.size();
    with_bits(scan.shape.bits, [&](auto bits) {
      this->template scan_parts<decltype(bits)::value>(device, scan, queries * scan.parts,
                                                       scan.parts > 1 ? part_lists_ : best);
    });
    if (scan.parts == 1) return;
    select(device, part_lists_, int64_t{scan.parts} * scan.k, queries, scan.k, best);
  }

  void select(const Portable& device, const Neighbor* from, int64_t count, int64_t queries,
              int32_t k, Neighbor* to) const {
    device.for_each("plesio::select_by_heap", queries, SelectByHeap{from, count, k, to});
  }

 private:
  template <int Bits>
  void scan_parts(const Portable& device, const Scan& scan, int64_t tasks, Neighbor* lists) const {
    if constexpr (Portable::is_host) {
      const Region region("plesio::scan_lists");
      const double work = (look_ups_ + static_cast<double>(table_size_)) * scan.queries.span.size();
      device.loop()(tasks, ScanOnHost{scan, tables_, lists},
                    Load{.nanoseconds = work / 4, .most_workers = tasks});
    } else {
      const size_t table_bytes = tables_ == nullptr ? table_size_ * sizeof(float) : 0;
      typename Portable::Teams teams(device.exec(), static_cast<int>(tasks), scan_team_size);
      teams.set_scratch_size(0, Kokkos::PerTeam(pending_bytes + table_bytes));
      Kokkos::parallel_for("plesio::scan_lists", teams,
                           ScanInTeams<Bits, typename Portable::Team>{scan, tables_, lists});
    }
  }

  int64_t table_size_;
  double look_ups_;  // Of a usual query.
  float* tables_;
  Neighbor* part_lists_;
};

#define PLESIO_INSTANTIATE(Space) \
  template void search_lists(const PortableDevice<Space>&, const Search&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::ivf
