// The entry points of distributed clusters. Each rank works on its own points and their ghosts.
#include <plesio/distributed/clusters.hpp>

#include <bit>

#include "distributed/clusters/merge.hpp"
#include "distributed/clusters/neighborhood.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::mpi {

/// Turns this rank's own labels into those of all ranks.
struct Relabeling {
  /// A group that is at no seam takes what it needs from the next that is.
  PLESIO_INLINE MergedGroup merged(int32_t local) const {
    const MergedGroup next = at_seams[partition_point(
        0, seam_count, [&](int32_t i) { return at_seams[i].local_label < local; })];
    if (next.local_label == local) return next;
    return {local, 0, first_kept + local - next.given_up_before, local_sizes[local]};
  }

  const MergedGroup* at_seams;
  int32_t seam_count;
  int64_t first_kept;
  const int32_t* local_sizes;
};

struct RelabelOwned {
  PLESIO_INLINE void operator()(int64_t row) const {
    labels[row] = local[row] < 0 ? -1 : relabeling.merged(local[row]).label;
  }

  Relabeling relabeling;
  const int32_t* local;
  int64_t* labels;
};

struct WriteKeptSizes {
  PLESIO_INLINE void operator()(int64_t local) const {
    const MergedGroup group = relabeling.merged(static_cast<int32_t>(local));
    if (group.size != 0) sizes[group.label - relabeling.first_kept] = group.size;
  }

  Relabeling relabeling;
  int64_t* sizes;
};

namespace {

template <class ExecutionSpace, class Scalar>
class Linking {
  using Memory = typename ExecutionSpace::memory_space;

 public:
  Linking(Call<ExecutionSpace>& call, Neighborhood<ExecutionSpace, Scalar>& near)
      : call_(call), near_(near) {}

  /// Collective, since DBSCAN's ghosts learn midway whether they are core.
  void link_locally(Linkage linkage, const ClusterOptions& options) {
    bool has_shared = linkage.min_points.value_or(1) == 1;
    std::exception_ptr on_all_ranks;
    const auto share = [&](bool* is_core) {
      has_shared = true;
      try {
        near_.forward(is_core);
      } catch (...) {
        on_all_ranks = std::current_exception();
        throw;
      }
    };
    const SharedCores shared{static_cast<int32_t>(near_.first_owned()),
                             static_cast<int32_t>(near_.owned()), share};
    linkage.shared = &shared;
    call_.ranks.attempt([&] {
      local_ = detail::ClusterCalls<ExecutionSpace, Scalar>::link(
          call_.device.exec(), near_.rows_from(0), linkage, near_.local(options));
    });
    if (on_all_ranks) std::rethrow_exception(on_all_ranks);
    if (!has_shared) call_.ranks.agree();  // The others wait there to hear of this rank's failure.
  }

  /// Collective.
  distributed::Groups<Memory> merge(bool has_cores) {
    Seams seams{.sent = near_.routing().shares, .received = near_.visitors()};
    call_.ranks.attempt([&] { describe(seams, has_cores); });
    const Kokkos::DefaultHostExecutionSpace host;
    const PortableDevice on_host(host, call_.ranks.call());
    const MergedGroups merged = merge_groups(
        call_.ranks, Exchange(call_.ranks, on_host, call_.device.pinned_allocator()), seams);
    distributed::Groups<Memory> results{.count = merged.count, .first_kept = merged.first_kept};
    call_.ranks.attempt([&] { write(merged, has_cores, results); });
    call_.ranks.agree();
    return results;
  }

 private:
  void describe(Seams& seams, bool has_cores) {
    const auto& device = call_.device;
    const Routes& routes = near_.routing().routes;
    const int64_t first = near_.first_owned();
    int32_t* labels = local_.labels.data();
    seams.owned = near_.owned();
    seams.groups = local_.count;
    seams.copied_rows = download_array(device, routes.rows, routes.copies);
    seams.labels_of_copies = download_array(device, near_.copies_of(labels), routes.copies);
    if (has_cores) {
      auto* flags = reinterpret_cast<std::uint8_t*>(local_.is_core.data());
      const auto is_core = download_array(device, near_.copies_of(flags), routes.copies);
      for (int32_t copy = 0; copy < routes.copies; ++copy) {
        if (is_core[copy] == 0) seams.labels_of_copies[copy] = -1;
      }
    }
    std::vector<int32_t>& ghosts = seams.labels_of_ghosts;
    ghosts.resize(near_.ghosts());
    device.download(ghosts.data(), labels, first * sizeof(int32_t));
    device.download(ghosts.data() + first, labels + first + seams.owned,
                    (ghosts.size() - first) * sizeof(int32_t));

    std::vector<int32_t>& all = seams.labels = seams.labels_of_copies;
    all.insert(all.end(), ghosts.begin(), ghosts.end());
    std::erase(all, -1);
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    const ChosenRows chosen{.list = upload_array(device, near_.scratch(), all),
                            .count = std::ssize(all)};
    auto* packed = carve_array<int32_t>(near_.scratch(), chosen.count);
    const auto fetch = [&](const auto& by_group) {
      pack_field(device, packed_field(by_group.data(), local_.count), chosen, packed);
      return download_array(device, packed, chosen.count);
    };
    seams.sizes = fetch(local_.sizes);
    seams.first_rows = fetch(local_.first_points);
    for (int32_t& row : seams.first_rows) row -= static_cast<int32_t>(first);
  }

  void write(const MergedGroups& merged, bool has_cores, distributed::Groups<Memory>& results) {
    const auto& device = call_.device;
    const char* name = call_.ranks.call();
    provide_view(device.exec(), name, "plesio::labels", results.labels, near_.owned());
    provide_view(device.exec(), name, "plesio::sizes", results.sizes, merged.kept);
    if (has_cores) {
      provide_view(device.exec(), name, "plesio::is_core", results.is_core, near_.owned());
      device.copy(results.is_core.data(), local_.is_core.data() + near_.first_owned(),
                  near_.owned() * sizeof(bool));
    }
    const Relabeling relabeling{upload_array(device, near_.scratch(), merged.at_seams),
                                static_cast<int32_t>(merged.at_seams.size() - 1), merged.first_kept,
                                local_.sizes.data()};
    device.for_each("plesio::relabel_owned", near_.owned(),
                    RelabelOwned{relabeling, local_.labels.data() + near_.first_owned(),
                                 results.labels.data()});
    device.for_each("plesio::write_kept_sizes", local_.count,
                    WriteKeptSizes{relabeling, results.sizes.data()});
    device.wait();
  }

  Call<ExecutionSpace>& call_;
  Neighborhood<ExecutionSpace, Scalar>& near_;
  Groups<Memory> local_;
};

double checksum_of(const Binning& binning) {
  uint64_t sum = binning.are_squared ? 1 : 0;
  for (const double edge : binning.edges)
    sum = std::rotl(sum, 23) * 0x9e3779b97f4a7c15 + std::bit_cast<uint64_t>(edge + 0.0);
  return static_cast<double>(sum * 0x9e3779b97f4a7c15 >> 12);
}

}  // namespace

template <class ExecutionSpace, class Scalar>
auto ClusterCalls<ExecutionSpace, Scalar>::link(const distributed::Communicator& communicator,
                                                const ExecutionSpace& exec, const PointSet& points,
                                                const Linkage& linkage,
                                                const ClusterOptions& options)
    -> distributed::Groups<Memory> {
  Call call(exec, communicator,
            linkage.min_points ? "plesio::distributed::dbscan"
                               : "plesio::distributed::friends_of_friends");
  call.ranks.attempt([&] { check_linkage(call.ranks.call(), linkage); });
  const auto limit =
      limit_of<Scalar>(linkage.radius.value, RadiusRule{.is_key = linkage.radius.is_squared});
  Neighborhood<ExecutionSpace, Scalar> near(
      call, points, {}, options,
      {{linkage.min_points ? "the squared radius" : "the squared link", limit},
       {"min_points", static_cast<double>(linkage.min_points.value_or(1))}});
  near.gather(limit, call.ranks.size());
  Linking<ExecutionSpace, Scalar> linking(call, near);
  linking.link_locally(linkage, options);
  return linking.merge(linkage.min_points.has_value());
}

// Among the points themselves, a pair of two ranks is counted by the lower.
template <class ExecutionSpace, class Scalar>
auto ClusterCalls<ExecutionSpace, Scalar>::bin(const distributed::Communicator& communicator,
                                               const ExecutionSpace& exec, const PointSet& points,
                                               const Binning& binning,
                                               const ClusterOptions& options)
    -> Kokkos::View<int64_t*, Memory> {
  Call call(exec, communicator, "plesio::distributed::pair_histogram");
  Collective& ranks = call.ranks;
  const bool is_self = !binning.queries.coordinates.given();
  ranks.attempt([&] { check_edges(ranks.call(), binning.edges); });
  Neighborhood<ExecutionSpace, Scalar> near(
      call, points, binning.queries, options,
      {{"the number of edges", static_cast<double>(binning.edges.size())},
       {"the checksum of the edges", checksum_of(binning)},
       {"the flag for plesio::self", is_self}});
  near.gather(limit_of<Scalar>(binning.edges.back(), RadiusRule{.is_key = binning.are_squared}),
              is_self ? ranks.rank() : ranks.size());

  Kokkos::View<int64_t*, Memory> counts;
  std::vector<int64_t> totals;
  const auto add = [&](const PointSet& queries) {
    counts = detail::ClusterCalls<ExecutionSpace, Scalar>::bin(
        exec, near.own_points(), {queries, binning.edges, binning.are_squared},
        near.local(options));
    const std::vector<int64_t> more =
        download_array(call.device, counts.data(), std::ssize(totals));
    std::ranges::transform(totals, more, totals.begin(), std::plus());
  };
  ranks.attempt([&] {
    totals.resize(binning.edges.size() - 1);
    add(is_self ? PointSet{} : near.rows_from(0));
    if (is_self && near.ghosts() != 0) add(near.rows_from(near.owned()));
  });
  ranks.agree();
  ranks.sum(totals);
  call.device.upload(counts.data(), totals.data(), totals.size() * sizeof(int64_t));
  return counts;
}

#define PLESIO_INSTANTIATE(Space)             \
  template struct ClusterCalls<Space, float>; \
  template struct ClusterCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::mpi
