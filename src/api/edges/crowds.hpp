// Each atom's nearest where some bins of the grid are crowded, by a tree over the grid's order.
//
// A bin that fills several leaves is ordered as tree/periodic/wrap.hpp orders a clump. No atom
// leaves its bin, so each run of the walk is a range of the tree, in which a cursor skips what
// cannot beat the row's worst. Only the device knows whether there is such a bin. If there is
// none, every step here returns at once.
#pragma once

#include <plesio/detail/lanes/array.hpp>
#include <plesio/detail/search/cursor.hpp>
#include <plesio/detail/search/images.hpp>
#include "grid/nearest_rows.hpp"
#include "tree/periodic/wrap.hpp"

namespace plesio::detail::pairs {

/// The tree holds the sites. Doubles serve either precision, as in a Snapshot.
struct Crowds {
  /// With fewer, even one crowd of all atoms costs about as much as the launches that look for it.
  static constexpr int32_t fewest_atoms = 256;

  Crowds() = default;

  Crowds(Carver& carver, int32_t atoms) : atoms(atoms) {
    const int32_t leaves = nodes_over(atoms);
    tree.series_sum = series_sum_of(leaves);
    tree.points = carver.take<Point<double>>(int64_t{leaves} * fanout);
    tree.boxes = carver.take<Box<double>>(tree.level_start(max_levels) + fanout);
    site_boxes = carver.take<SiteBox<double>>(tree.level_start(max_levels));
    spare = carver.take<Point<double>>(atoms);
    places = carver.take<int32_t>(atoms);
    runs = carver.take<Run>(leaves);
    passes = carver.take<Passes>(1);
  }

  /// Not zero once a crowded bin has been found.
  const int32_t* crowding() const { return passes != nullptr ? &passes->count : nullptr; }
  PLESIO_INLINE bool serves() const { return passes->count != 0; }

  KeyedTree<double> tree;
  SiteBox<double>* site_boxes = nullptr;
  Point<double>* spare = nullptr;
  int32_t* places = nullptr;  // By atom, among the sites.
  Run* runs = nullptr;
  Passes* passes = nullptr;
  int32_t atoms = 0;
};

/// The atoms in the grid. It is the Moves of `fit_site_boxes`.
template <class Real, bool OnHost>
struct SitesOfCrowds {
  PLESIO_INLINE bool are_needed() const { return crowds.serves(); }

  PLESIO_INLINE Vector3<double> at(int64_t place) const {
    const Site<Real> site = sites.template load<OnHost>(place);
    return vector_cast<double>(Vector3<Real>{site.x, site.y, site.z});
  }

  PLESIO_INLINE const Grid<Real>& grid_of(int32_t i) const {
    return grids[snapshot.structure_of(i)];
  }

  PLESIO_INLINE MovedPoint<double> operator()(int32_t /*position*/, int32_t i) const {
    const Vector3<double> given = snapshot.positions[i];
    return {{given.x, given.y, given.z, i},
            snapshot.wraps != nullptr ? snapshot.wraps[i] : Shift{},
            at(crowds.places[i])};
  }

  Crowds crowds;
  Sites<Real> sites;
  Snapshot snapshot;
  const Grid<Real>* grids;
};

/// An item is a leaf. The atoms of a refused structure share a key, but may have no order.
template <class Real, bool OnHost, class Atomics>
struct FindCrowds : SitesOfCrowds<Real, OnHost> {
  PLESIO_INLINE void operator()(int64_t leaf) const {
    find.runs[leaf] = {};
    if (this->grid_of(this->sites.index_at(leaf * fanout)).x.bins != 0) find(leaf);
  }

  FindRuns<Atomics> find;
};

template <class Real, bool OnHost>
struct GatherCrowds : SitesOfCrowds<Real, OnHost> {
  PLESIO_INLINE void operator()(int64_t place) const {
    if (!this->are_needed()) return;
    Point<double> p = Point<double>::absent(0);
    if (place < this->crowds.atoms) {
      const int32_t i = this->sites.index_at(place);
      // A lattice of a few margins, so that an atom meets few of its cubes.
      const Vector3<double> site = coarsened(this->at(place), 0x1p54 * this->grid_of(i).bin_margin);
      p = {site.x, site.y, site.z, i};
      this->crowds.places[i] = static_cast<int32_t>(place);
    }
    buffers.before_pass(buffers.runs[place / fanout], 0)[place] = p;
  }

  RunBuffers<double> buffers;
};

template <class Real, class AnyDevice>
void order_crowds(const AnyDevice& device, const SortedParticles<Real>& sorted,
                  const Crowds& crowds) {
  constexpr bool on_host = AnyDevice::is_host;
  const Snapshot& snapshot = sorted.rules.snapshot;
  const SitesOfCrowds<Real, on_host> sites{crowds, sorted.sites, snapshot, sorted.grids};
  const int32_t leaves = nodes_over(crowds.atoms);
  const CloudShape shape{.rows = crowds.atoms, .cloud_rows = crowds.atoms, .dimensions = 3};
  const RunBuffers<double> buffers{
      crowds.tree.points, crowds.spare, crowds.runs, {shape, &snapshot.positions->x, 0, 3, 1}};
  Curve bare_keys;
  bare_keys.cell_bits = 63;

  device.clear(crowds.passes, sizeof(Passes));
  device.for_each("plesio::pairs::find_crowds", leaves,
                  FindCrowds<Real, on_host, typename AnyDevice::Atomics>{
                      sites,
                      {sorted.directory.keys, bare_keys, crowds.atoms / fanout, crowds.runs,
                       &crowds.passes->count, nullptr}});
  device.for_each("plesio::pairs::gather_crowds", int64_t{leaves} * fanout,
                  GatherCrowds<Real, on_host>{sites, buffers});
  refine_runs(device, shape, buffers, crowds.passes);
  fit_site_boxes(device, crowds.atoms, crowds.tree, sites, crowds.site_boxes);
}

/// See RowByWalk. Rows go by their position in the tree.
template <class Real, bool OnHost>
class RowAmongCrowds {
  using Filter = PairFilter<Real, OnHost, false>;

 public:
  using Shared = Crowds;

  PLESIO_INLINE RowAmongCrowds(const Crowds& crowds, const SortedParticles<Real>& near,
                               int32_t position)
      : crowds_(crowds),
        near_(near),
        leaf_(position / fanout),
        task_{crowds.places[crowds.tree.points[position].index]},
        filter_(near, task_.place),
        margin_(near.grids[structure()].bin_margin),
        limit_(near.rules.is_double ? limit_in<double>() : limit_in<float>()) {}

  PLESIO_INLINE int32_t row() const { return filter_.self().index; }
  PLESIO_INLINE int structure() const { return filter_.structure(); }

  /// The width of its own leaf spares an atom in a crowd the search of other bins.
  PLESIO_INLINE Real first_reach(Real usual) const {
    return static_cast<Real>(smaller<double>(usual, widest_side(crowds_.tree.box(0, leaf_))));
  }

  template <class Worst, class Visit>
  PLESIO_INLINE void for_each(const Worst& worst, const Visit& visit) const {
    RunFinder<Real, false, Filter>(near_, task_, filter_)
        .run([&](int32_t begin, int32_t end, const Probe<Real>& probe, Real /*reach*/) {
          if (begin < end) search_run(begin, end - 1, probe, worst, visit);
        });
  }

 private:
  /// The atom as one image sees it. See SharpensBounds.
  struct Near {
    PLESIO_INLINE double bound(const Box<double>& box) const {
      const double gap = std::sqrt(squared_distance(box, center));
      return square(larger(0.0, minus(gap, atom.margin_)));
    }
    PLESIO_INLINE static double order(const Box<double>& /*box*/, double bound) { return bound; }

    PLESIO_INLINE static bool has_loose_bounds() { return true; }
    PLESIO_INLINE bool is_loose(const Box<double>& box) const {
      return is_blurred(box, atom.margin_);
    }
    PLESIO_INLINE double sharpened(double bound, int32_t slot) const {
      const SiteBox<double>& node = atom.crowds_.site_boxes[slot];
      return node.is_mixed ? bound : larger(bound, atom.distance_to(node, image));
    }

    const RowAmongCrowds& atom;
    Point<double> center;
    Image image;
  };

  template <class Worst, class Visit>
  PLESIO_INLINE void search_run(int32_t first, int32_t last, const Probe<Real>& probe,
                                const Worst& worst, const Visit& visit) const {
    const Vector3<double> from = vector_cast<double>(probe.position);
    const Near near{*this, {from.x, from.y, from.z, 0}, probe.image};
    // Another image of the worst atom may win by its shift.
    const auto reach = [&] {
      const RankedPair pair = worst();
      if (pair.squared_distance < 0) return Reach<double>::within(-1);
      return Reach<double>{
          limit_, {smaller(pair.j, largest<int32_t> - 1) + 1, pair.squared_distance}, false};
    };
    const auto scan = [&](int32_t begin, int32_t end) {
      const double loose = square(plus(std::sqrt(larger(0.0, reach().bound())), margin_));
      for (int32_t position = begin; position <= end; ++position) {
        const Point<double> p = crowds_.tree.points[position];
        if (squared_distance(p, near.center) > loose) continue;
        const bool is_self = p.index == row() && probe.image == home_image;
        if (!is_self &&
            rules_accept(near_.stored_rules, structure(), row(), p.index, probe.image, false))
          visit(p.index, probe.image);
      }
    };

    if (node_at(first, 0) == node_at(last, 0)) return scan(first, last);
    const ArrayLanes lanes;
    TreeCursor<ArrayLanes, double, Near, Order::exact> cursor(lanes, crowds_.tree, near, first,
                                                              last);
    for (int32_t leaf = 0; (leaf = cursor.next_leaf(reach())) != no_leaf;)
      scan(larger(first, leaf * fanout), smaller(last, leaf * fanout + fanout - 1));
  }

  /// The largest squared distance of a pair.
  template <class Scalar>
  PLESIO_INLINE double limit_in() const {
    return converted<double>(limit_of<Scalar>(near_.rules.reach.cutoff, {near_.rules.strict}));
  }

  /// By the contract's formula, so no atom of the node measures less.
  PLESIO_INLINE double distance_to(const SiteBox<double>& node, Image image) const {
    return near_.rules.is_double ? distance_in<double>(node, image)
                                 : distance_in<float>(node, image);
  }

  template <class Scalar>
  PLESIO_INLINE double distance_in(const SiteBox<double>& node, Image image) const {
    const Snapshot& snapshot = near_.rules.snapshot;
    NearImage<Scalar> exact{vector_cast<Scalar>(snapshot.positions[row()]), {}};
    if (snapshot.wraps != nullptr) {
      const Shift shift = plus(snapshot.to_given(structure(), shift_of(image)),
                               minus(snapshot.wraps[row()], node.cell));
      exact.translation = snapshot.lattices[structure()].template as<Scalar>().translation(shift);
    }
    Box<Scalar> box{};
    for (int c = 0; c < 3; ++c) {
      box.low[c] = converted<Scalar>(node.box.low[c]);
      box.high[c] = converted<Scalar>(node.box.high[c]);
    }
    return converted<double>(exact.bound(box));
  }

  const Crowds& crowds_;
  const SortedParticles<Real>& near_;
  int32_t leaf_;
  Task task_;
  Filter filter_;
  double margin_;
  double limit_;
};

}  // namespace plesio::detail::pairs
