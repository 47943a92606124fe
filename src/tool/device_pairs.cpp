#include "tool/device_pairs.hpp"

#include <plesio/neighbor_list.hpp>

#include "tool/transfers.hpp"

namespace plesio::tool {
namespace {

template <class ListView>
struct WriteTable {
  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const auto row = list.row(i);
    for (int k = 0; k < row.size(); ++k) {
      const auto pair = row.pair(k);
      std::int32_t* line = &table((offsets(i) + k) * PairsRun::columns);
      *line++ = pair.i;
      *line++ = pair.j;
      *line++ = pair.shift.x;
      *line++ = pair.shift.y;
      *line = pair.shift.z;
    }
  }

  ListView list;
  OnDevice<const std::int64_t*> offsets;
  OnDevice<std::int32_t*> table;
};

}  // namespace

template <class Scalar>
PairsRun list_pairs(const Device& /*device*/, const Cloud<Scalar>& cloud, const Cell& cell,
                    const PairOptions& options, bool with_table) {
  constexpr const char* call = "plesio::pairs";
  const Execution exec;
  const auto positions = upload(call, cloud);

  NeighborList<Scalar> list(options);
  Stopwatch watch;
  list.build(exec, positions, ParticleSystem{.cell = cell});
  exec.fence();
  PairsRun done{.build_time = watch.lap()};
  done.counts = download(list.counts());
  if (!with_table) return done;

  const auto table = detail::allocate_view<OnDevice<std::int32_t*>>(
      exec, call, "plesio::tool::pairs", list.stored_pairs() * PairsRun::columns);
  const auto view = list.view(positions, ParticleSystem{.cell = cell});
  Kokkos::parallel_for("plesio::tool::write_pairs", list.rows(),
                       WriteTable<decltype(view)>{view, list.offsets(), table});
  done.table = download(table);
  return done;
}

template PairsRun list_pairs(const Device&, const Cloud<float>&, const Cell&, const PairOptions&,
                             bool);
template PairsRun list_pairs(const Device&, const Cloud<double>&, const Cell&, const PairOptions&,
                             bool);

}  // namespace plesio::tool
