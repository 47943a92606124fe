// Defines MatchKernels. A file that compiles them also includes its back end's lanes.
#pragma once

#include <plesio/detail/search/wide_matches.hpp>
#include "select/lists.hpp"
#include "tree/simd/entries.hpp"

namespace plesio::detail {

template <class Scalar>
struct CountMatches {
  using State = int64_t;

  PLESIO_INLINE State begin(const Query<Scalar>& /*query*/) const { return 0; }

  PLESIO_INLINE Next visit(State& count, const Match<Scalar>& /*match*/) const {
    return add(count, 1);
  }

  PLESIO_INLINE Next add(State& count, int32_t matches) const {
    return (count += matches) < at_most ? Next::go_on : Next::stop;
  }

  PLESIO_INLINE void end(State count, const Query<Scalar>& query) const {
    counts.set(query.row, 0, smaller(count, at_most));
  }

  Table<int32_t, int64_t> counts;
  int64_t at_most;
};

/// Left alone, ptxas takes a third more registers to save a few spills.
template <>
inline constexpr int resident_warps_in_cell<CountMatches<float>> = 20;

/// A GPU's lane stores four indices at a time where it can, since each store is a transaction.
template <class Scalar, bool ByFours>
struct ListMatches {
  struct alignas(16) Four {
    int32_t indices[4];
  };

  struct State {
    int32_t* next;
    int pending;
    Four latest;
  };

  PLESIO_INLINE State begin(const Query<Scalar>& query) const {
    return {lists.indices + lists.offsets[query.row], 0, {}};
  }

  PLESIO_INLINE Next visit(State& row, const Match<Scalar>& match) const {
    if (lists.shifts != nullptr) lists.shifts[row.next - lists.indices] = match.shift;
    const bool starts_four = reinterpret_cast<std::uintptr_t>(row.next) % sizeof(Four) == 0;
    if (ByFours && (row.pending != 0 || starts_four)) {
      const int32_t* latest = row.latest.indices;
      row.latest = {{latest[1], latest[2], latest[3], match.index}};
      row.pending = (row.pending + 1) % 4;
      if (row.pending == 0) *reinterpret_cast<Four*>(row.next - 3) = row.latest;
    } else {
      *row.next = match.index;
    }
    ++row.next;
    return Next::go_on;
  }

  PLESIO_INLINE void end(const State& row, const Query<Scalar>& /*query*/) const {
    PLESIO_UNROLL
    for (int back = 1; back < 4; ++back) {
      if (back <= row.pending) row.next[-back] = row.latest.indices[4 - back];
    }
  }

  MatchLists<Scalar> lists;
};

/// For a host.
template <class Scalar>
struct CallThroughPointer {
  struct State {};

  PLESIO_INLINE State begin(const Query<Scalar>& /*query*/) const { return {}; }
  PLESIO_INLINE Next visit(State /*state*/, const Match<Scalar>& match) const {
    return callback.call(callback.body, match);
  }
  PLESIO_INLINE void end(State /*state*/, const Query<Scalar>& /*query*/) const {}

  Callback<Scalar> callback;
};

/// A set of lanes takes a group of consecutive lists.
template <LaneModel Lanes, class Scalar, bool Periodic>
struct FinishLists {
  using Storage = ListSorters<std::conditional_t<Periodic, ImageId, int32_t>>;

  static constexpr Occupancy occupancy{.warps_per_block = 2, .loops = false};

  PLESIO_INLINE int64_t items() const { return divide_up(search.queries.rows, group); }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    const auto first = static_cast<int32_t>(item * group);
    const int count = smaller(group, search.queries.rows - first);
    bool is_sorted = are_sorted;
    if constexpr (!Periodic && !Lanes::is_serial) {
      is_sorted = is_sorted || storage.many.sort(lanes, search.lists.indices,
                                                 search.lists.offsets + first, count);
    }
    if (is_sorted && search.lists.squared_distances == nullptr) return;
    for (int32_t row = first; row < first + count; ++row) finish(lanes, storage, row, is_sorted);
  }

  PLESIO_INLINE void finish(const Lanes& lanes, Storage& storage, int32_t row,
                            bool is_sorted) const {
    const MatchLists<Scalar>& lists = search.lists;
    const int64_t first = lists.offsets[row];
    const auto count = static_cast<uint32_t>(lists.offsets[row + 1] - first);
    if (count == 0) return;
    const Query<Scalar> query = search.query(row);
    const Cloud<Scalar> cloud = search.points[query.cloud];
    const auto measure = [&](uint32_t j, const auto& id) {
      if (lists.squared_distances != nullptr)
        lists.squared_distances[first + j] = distance(query, cloud, id);
    };
    int32_t* indices = lists.indices + first;
    if constexpr (Periodic) {
      storage.one.sort(lanes, ImageIds{indices, lists.shifts + first}, count,
                       {largest<int32_t>, {}}, measure);
    } else if (is_sorted) {
      for_range(lanes, count, [&](uint32_t j) { measure(j, indices[j]); });
    } else {
      storage.one.sort(lanes, indices, count, largest<int32_t>, measure);
    }
  }

  PLESIO_INLINE Scalar distance(const Query<Scalar>& query, const Cloud<Scalar>& cloud,
                                int32_t index) const {
    if (search.metric.is_wide()) return search.distance(query.cloud, query.point.index, index);
    return squared_distance(query.point, cloud.load(index));
  }

  PLESIO_INLINE Scalar distance(const Query<Scalar>& query, const Cloud<Scalar>& cloud,
                                const ImageId& id) const {
    return length_in(search.metric.norm,
                     lattice.displacement(position_of(query.point),
                                          position_of(cloud.load(id.index)), id.shift));
  }

  SearchParameters<Scalar> search;
  Lattice<Scalar> lattice;
  int group;
  bool are_sorted;
};

template <class Device, class Scalar, class Visitor>
void visit_on(const Device& device, const char* label, const MatchSearch<Scalar>& matches,
              const Visitor& visitor) {
  visit_matches<typename Device::Lanes>(matches, visitor,
                                        [&](const auto& kernel, const Workers& workers) {
                                          launch_lanes(device, label, kernel, workers);
                                        });
}

template <class Device, class Scalar>
void MatchKernels<Device, Scalar>::collect(const Device& device, const MatchSearch<Scalar>& matches,
                                           const SearchParameters<Scalar>& search) {
  if constexpr (LeadsToSimd<Device>) {
    const MatchArguments<Scalar> arguments{matches, &search, nullptr};
    device.on_simd("plesio::collect_matches", visit_matches_by_simd, &arguments);
  } else if (search.lists.indices == nullptr) {
    visit_on(device, "plesio::count_matches", matches,
             CountMatches<Scalar>{search.rows.counts, search.at_most});
  } else {
    visit_on(device, "plesio::list_matches", matches,
             ListMatches<Scalar, !Device::Lanes::is_serial>{search.lists});
  }
}

template <class Device, class Scalar>
void MatchKernels<Device, Scalar>::finish_lists(const Device& device,
                                                const MatchSearch<Scalar>& matches,
                                                const SearchParameters<Scalar>& search,
                                                bool are_sorted) {
  if (are_sorted && search.lists.squared_distances == nullptr) return;
  const int group =
      lists_per_worker(search.queries.rows, search.lists.total, device.traits().processors);
  const auto launch = [&]<bool Periodic>(std::bool_constant<Periodic>) {
    const FinishLists<typename Device::Lanes, Scalar, Periodic> kernel{
        search, matches.periodicity.lattice, group, are_sorted};
    launch_lanes(device, "plesio::finish_lists", kernel, Workers{kernel.items()});
  };
  matches.is_periodic() ? launch(std::true_type()) : launch(std::false_type());
}

template <class Device, class Scalar>
void MatchKernels<Device, Scalar>::call_back(const Device& device,
                                             const MatchSearch<Scalar>& matches,
                                             const Callback<Scalar>& callback) {
  if constexpr (LeadsToSimd<Device>) {
    const MatchArguments<Scalar> arguments{matches, nullptr, &callback};
    device.on_simd("plesio::for_each_match", visit_matches_by_simd, &arguments);
  } else if constexpr (Device::is_host) {
    call_back_matches<typename Device::Lanes>(matches, CallThroughPointer<Scalar>{callback},
                                              [&](const auto& kernel, const Workers& workers) {
                                                launch_lanes(device, "plesio::for_each_match",
                                                             kernel, workers);
                                              });
  } else {
    callback.launch(callback, matches, device.traits().backend);
  }
}

}  // namespace plesio::detail
