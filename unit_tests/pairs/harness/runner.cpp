#include "pairs/harness/runner.hpp"

#include <gtest/gtest.h>

#include <plesio/neighbor_list.hpp>
#include <plesio/pair_search.hpp>
#include "pairs/harness/check.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

std::vector<double> excluded_rows(const Scene& scene) {
  if (scene.excluded_shifts.empty()) return flatten(scene.excluded, 2);
  std::vector<double> rows;
  for (std::size_t k = 0; k < scene.excluded.size(); ++k) {
    rows.insert(rows.end(), scene.excluded[k].begin(), scene.excluded[k].end());
    rows.insert(rows.end(), scene.excluded_shifts[k].begin(), scene.excluded_shifts[k].end());
  }
  return rows;
}

template <class Scalar>
struct OnDevice {
  explicit OnDevice(const Scene& scene)
      : positions(to_view<Scalar**>(flatten(scene.positions, scene.dimensions), scene.size(),
                                    scene.dimensions)),
        radii(to_view<Scalar*>(scene.radii, scene.radii.size())),
        types(to_view<int*>(scene.types, scene.types.size())),
        ids(to_view<std::int64_t*>(scene.ids, scene.ids.size())),
        excluded(to_view<int**>(excluded_rows(scene), scene.excluded.size(),
                                scene.excluded_shifts.empty() ? 2 : 5)),
        molecules(to_view<int*>(scene.molecules, scene.molecules.size())),
        system{.cell = scene.cell,
               .owned = scene.owned,
               .rows = scene.rows,
               .structures = {scene.offsets, scene.cells}} {
    if (!scene.radii.empty()) system.radii = radii;
    if (!scene.types.empty()) system.types = types;
    if (!scene.ids.empty()) system.ids = ids;
    if (!scene.excluded.empty()) system.excluded = excluded;
    if (!scene.molecules.empty()) system.molecules = molecules;
  }

  RowMajor<Scalar**> positions;
  RowMajor<Scalar*> radii;
  RowMajor<int*> types;
  RowMajor<std::int64_t*> ids;
  RowMajor<int**> excluded;
  RowMajor<int*> molecules;
  ParticleSystem system;
};

template <class Scalar>
std::vector<Found> download(const RowMajor<Pair<Scalar>*>& pairs) {
  std::vector<Found> found;
  for (const Pair<Scalar>& p : to_vector(pairs)) {
    const Vector3<Scalar>& d = p.displacement;
    found.push_back(
        {p.i, p.j, {p.shift.x, p.shift.y, p.shift.z}, {d.x, d.y, d.z}, p.squared_distance});
  }
  return found;
}

/// Counts every pair, and keeps those that fit.
template <class Scalar>
struct Collect {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<Scalar>& pair) const {
    const int place = Kokkos::atomic_fetch_add(&count(0), 1);
    if (place < pairs.extent_int(0)) pairs(place) = pair;
  }

  template <class Visit>
  static std::vector<Found> all(const Visit& visit) {
    const auto zero = [] { return to_view<int*>(std::vector<int>(1), 1); };
    const RowMajor<int*> counted = zero();
    visit(Collect{{}, counted});
    const Collect collect{blank_view<Pair<Scalar>*>(to_vector(counted)[0]), zero()};
    visit(collect);
    return sorted(download(collect.pairs));
  }

  RowMajor<Pair<Scalar>*> pairs;
  RowMajor<int*> count;
};

template <class Scalar, class View>
struct CopyRows {
  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const auto row = list.row(i);
    for (int k = 0; k < row.size(); ++k) pairs(starts(i) + k) = row.pair(k);
  }

  View list;
  RowMajor<std::int64_t*> starts;
  RowMajor<Pair<Scalar>*> pairs;
};

template <class Scalar>
class List final : public AnyList {
 public:
  explicit List(const PairOptions& options) : list_(options) {}

  void build(const Scene& scene) override {
    const OnDevice<Scalar> on(scene);
    list_.build(exec_, on.positions, on.system);
  }

  bool needs_rebuild(const Scene& scene) const override {
    const OnDevice<Scalar> on(scene);
    return list_.needs_rebuild(exec_, on.positions, on.system);
  }

  bool update(const Scene& scene) override {
    const OnDevice<Scalar> on(scene);
    return list_.update(exec_, on.positions, on.system);
  }

  std::vector<Found> entries(const Scene& scene) const override {
    const OnDevice<Scalar> on(scene);
    const auto view = list_.view(on.positions, on.system);
    std::vector<std::int64_t> starts = {0};
    for (const int count : to_vector(list_.counts())) starts.push_back(starts.back() + count);
    EXPECT_EQ(starts.back(), list_.stored_pairs());

    const auto pairs = blank_view<Pair<Scalar>*>(starts.back());
    Kokkos::parallel_for(list_.rows(),
                         CopyRows<Scalar, decltype(view)>{
                             view, to_view<std::int64_t*>(starts, starts.size()), pairs});
    std::vector<Found> found = download(pairs);
    check_arrays(starts, found);
    return found;
  }

  std::vector<Found> pairs_in_reach(const Scene& scene) const override {
    const OnDevice<Scalar> on(scene);
    return Collect<Scalar>::all([&](const Collect<Scalar>& collect) {
      list_.for_each_pair(exec_, on.positions, on.system, collect);
    });
  }

  bool is_built() const override { return list_.is_built(); }
  bool stores_shifts() const override { return list_.stores_shifts(); }
  std::int64_t builds() const override { return list_.builds(); }
  std::size_t bytes() const override { return list_.bytes(); }

 private:
  void check_arrays(const std::vector<std::int64_t>& starts,
                    const std::vector<Found>& found) const {
    std::vector<int> expected;
    if (list_.options().layout == RowLayout::compressed) {
      for (const Found& pair : found) expected.push_back(pair.j);
      EXPECT_TRUE(to_vector(list_.offsets()) == starts);
      EXPECT_TRUE(to_vector(list_.indices()) == expected);
      return;
    }
    const auto padded = list_.padded_indices();
    const bool by_rows = list_.options().layout == RowLayout::row_major;
    const std::int64_t width = padded.extent_int(1);
    expected.assign(padded.size(), -1);
    for (std::int64_t entry = 0; entry < std::ssize(found); ++entry) {
      const int i = found[entry].i;
      const std::int64_t k = entry - starts[i];
      expected.at(by_rows ? i * width + k : k * list_.rows() + i) = found[entry].j;
    }
    EXPECT_TRUE(to_vector(padded) == expected);
  }

  Space exec_;
  NeighborList<Scalar> list_;
};

template <class Scalar>
std::vector<Found> unlisted_pairs_in(const Scene& scene, const PairOptions& options) {
  const OnDevice<Scalar> on(scene);
  return Collect<Scalar>::all([&](const Collect<Scalar>& collect) {
    for_each_pair(Space(), on.positions, on.system, options, collect);
  });
}

}  // namespace

std::unique_ptr<AnyList> make_list(const PairOptions& options, bool is_double) {
  if (is_double) return std::make_unique<List<double>>(options);
  return std::make_unique<List<float>>(options);
}

std::vector<Found> unlisted_pairs(const Scene& scene, const PairOptions& options) {
  return scene.is_double ? unlisted_pairs_in<double>(scene, options)
                         : unlisted_pairs_in<float>(scene, options);
}

}  // namespace plesio::test
