// Decides which sites of a run are pairs of one particle.
#pragma once

#include <cmath>
#include <cstdint>

#include <plesio/detail/grid/candidates.hpp>
#include <plesio/detail/grid/grid.hpp>

namespace plesio::detail::pairs {

/// The particle as one image of the grid sees it.
template <class Real>
struct Probe {
  /// Plain operators, which vectorize in users' files too. The band allows for any order of them.
  template <class AnySite>
  PLESIO_INLINE Vector3<Real> to(const AnySite& site) const {
    return {site.x - position.x, site.y - position.y, site.z - position.z};
  }

  Vector3<Real> position;
  Image image;
  /// A pair whose d² - reach² is within this of zero needs the exact test.
  Real band;
};

/// `PairReach::with_skin` from one particle to any radius, without a branch.
template <class Real>
struct ReachRule {
  PLESIO_INLINE Real operator()(Real radius) const {
    return greater(least, base + product(slope, radius));
  }

  Real base, slope, least;
};

/// `Plain` promises `SortedParticles::is_plain`.
template <class Real, bool OnHost, bool Plain>
class PairFilter {
  using Batch = Candidates<OnHost>;
  using Flag = typename Batch::Flag;
  static_assert(Batch::size <= Sites<Real>::padding);

 public:
  PLESIO_INLINE PairFilter(const SortedParticles<Real>& sorted, std::int32_t place)
      : sorted_(sorted), self_(sorted.sites.template load<OnHost>(place)), place_(place) {
    if constexpr (!Plain) {
      structure_ = sorted.rules.snapshot.structure_of(self_.index);
      if (is_sized()) size_ = size_at(sorted.sites, place);
      exclusions_ = sorted.exclusions.of(self_.index);
      if (exclusions_.count != 0) {
        const std::int32_t first = exclusions_.partner(0);
        const std::uint32_t span = exclusions_.partner(exclusions_.count - 1) - first;
        around_excluded_ = {first, span + 1};
      }
      meets_special_ = sorted.rules.ids != nullptr || sorted.rules.molecules != nullptr ||
                       exclusions_.count != 0;
    }
  }

  PLESIO_INLINE const Site<Real>& self() const { return self_; }
  PLESIO_INLINE NoExtent extent() const { return {}; }
  PLESIO_INLINE int structure() const { return structure_; }
  PLESIO_INLINE Real size() const { return size_; }

  PLESIO_INLINE Real reach_into(int level) const {
    if (!is_sized()) return sorted_.cutoff;
    const int types = sorted_.rules.reach.types;
    if (types != 0) return type_reaches()[types + level];
    return radius_rule()(static_cast<Real>(sorted_.levels[level].largest_radius));
  }

  PLESIO_INLINE ReachRule<Real> radius_rule() const {
    const Real growth = 1 + sorted_.relative_skin;
    const Real least = product(growth, size_) + sorted_.skin;
    const Radii radii = sorted_.rules.reach.radii;
    if (radii == Radii::none) return {sorted_.cutoff, 0, sorted_.cutoff};
    if (radii == Radii::own) return {size_ + sorted_.skin, sorted_.relative_skin, least};
    return {radii == Radii::sum ? least : sorted_.skin, growth, least};
  }

  /// `set` is as in a SiteTree.
  PLESIO_INLINE Real reach_to_types(Real set) const {
    Real reach = 0;
    PLESIO_UNROLL_BY(1)
    for (int type = 0; type < sorted_.rules.reach.types; ++type) {
      const bool is_in = (static_cast<std::uint32_t>(set) & SiteTree<Real>::bit_of(type)) != 0;
      reach = larger(reach, is_in ? type_reaches()[type] : 0);
    }
    return reach;
  }

  /// To a particle of the same radius or type.
  PLESIO_INLINE Real reach_to_like() const {
    if (!is_sized()) return sorted_.cutoff;
    const bool has_types = sorted_.rules.reach.types != 0;
    return has_types ? type_reaches()[static_cast<int>(size_)] : radius_rule()(size_);
  }

  /// Whether it needs a tree's ShiftMargins.
  PLESIO_INLINE bool is_blurred() const {
    return !Plain && sorted_.tree.shift_margins.bounds != nullptr &&
           reach_to_like() < sorted_.grids[structure_].bin_margin;
  }

  PLESIO_INLINE void find_reaches(const Sites<Real>& sites, std::int64_t place,
                                  Real (&reach)[Batch::size]) const {
    if (!is_sized()) {
      PLESIO_UNROLL
      for (int k = 0; k < Batch::size; ++k) reach[k] = sorted_.cutoff;
    } else if (sorted_.rules.reach.types != 0) {
      PLESIO_UNROLL
      for (int k = 0; k < Batch::size; ++k) {
        reach[k] = type_reaches()[static_cast<int>(size_at(sites, place + k))];
      }
    } else {
      const ReachRule<Real> rule = radius_rule();
      PLESIO_UNROLL
      for (int k = 0; k < Batch::size; ++k) reach[k] = rule(size_at(sites, place + k));
    }
  }

  /// The indices that are no neighbors in one image: the particle itself, or all that `half` drops.
  PLESIO_INLINE IndexRange dropped_in(Image image) const {
    if (!sorted_.rules.half) return {self_.index, image == home_image};
    const Snapshot& snapshot = sorted_.rules.snapshot;
    const bool is_forward = !Plain && snapshot.is_skewed(structure_)
                                ? precedes({}, snapshot.to_given(structure_, shift_of(image)))
                                : image > home_image;
    return {0, static_cast<std::uint32_t>(self_.index) + !is_forward};
  }

  /// The batch at `place`, of which only the first `count` sites may be pairs. `sites` are the
  /// sorted ones, or a copy of some.
  template <class Flags = PlainFlags>
  PLESIO_INLINE Batch test(const Sites<Real>& sites, std::int64_t place, int count,
                           const Probe<Real>& probe, const IndexRange& dropped) const {
    Real reach[Batch::size];
    find_reaches(sites, place, reach);
    Batch batch;
    Real excess[Batch::size];
    Flag has_doubt[Batch::size];
    PLESIO_UNROLL
    for (int k = 0; k < Batch::size; ++k) {
      const Site<Real> site = sites.template load<OnHost>(place + k);
      const Vector3<Real> d = probe.to(site);
      excess[k] = d.x * d.x + (d.y * d.y + (d.z * d.z - reach[k] * reach[k]));
      batch.index[k] = site.index;
      batch.is_pair[k] = (k < count) & (excess[k] <= probe.band) & dropped.lacks(site.index);
      has_doubt[k] = std::fabs(excess[k]) <= probe.band;
    }
    if (!Plain && meets_special_) {
      PLESIO_UNROLL
      for (int k = 0; k < Batch::size; ++k) {
        has_doubt[k] |= batch.is_pair[k] & is_special(batch.index[k]);
      }
    }
    if (Flags::any_set(has_doubt)) settle(sites, place, probe, excess, batch);
    return batch;
  }

  /// The pairs among up to `HitMask::most` sites from `place`. It spends less than `test` on each
  /// site and more on each pair, so it suits a GPU where most sites are no pairs.
  PLESIO_INLINE HitMask hits(std::int32_t place, int count, const Probe<Real>& probe) const {
    const Marks marks = mark(place, count, probe);
    HitMask pairs{marks.maybe, place + count - 1};
    if (probe.image == home_image) pairs.remove(place_);

    const bool checks_all = sorted_.rules.half || (!Plain && meets_special_);
    const IndexRange dropped = dropped_in(probe.image);
    PLESIO_UNROLL_BY(1)
    for (HitMask open{pairs.bits & (checks_all ? ~0U : ~marks.surely), pairs.last};
         open.bits != 0;) {
      const std::int32_t at = open.pop();
      const std::int32_t j = sorted_.sites.index_at(at);
      const bool is_near = (marks.surely >> (pairs.last - at) & 1) != 0;
      const bool is_settled = is_near && (Plain || !is_special(j));
      if (!dropped.lacks(j) || !(is_settled || accepts(j, probe.image, is_near))) pairs.remove(at);
    }
    return pairs;
  }

 private:
  /// The sites within reach, give and take the band. Bits are as in HitMask.
  struct Marks {
    std::uint32_t maybe = 0;
    std::uint32_t surely = 0;
  };

  PLESIO_INLINE bool is_sized() const {
    return !Plain && (OnHost ? sorted_.sites.sizes != nullptr : sorted_.sites.sized != nullptr);
  }

  PLESIO_INLINE static Real size_at(const Sites<Real>& sites, std::int64_t place) {
    return OnHost ? sites.sizes[place] : sites.sized[place].size;
  }

  PLESIO_INLINE const Real* type_reaches() const {
    const int columns = sorted_.rules.reach.types + sorted_.level_count;
    return sorted_.type_reaches + static_cast<int>(size_) * columns;
  }

  /// Whether particle j needs more than the filter, however near it is.
  PLESIO_INLINE Flag is_special(std::int32_t j) const {
    const PairRules& rules = sorted_.rules;
    const std::int32_t first = rules.ids != nullptr ? rules.owned : INT32_MAX;
    return (j >= first) | !around_excluded_.lacks(j) | rules.share_molecule(self_.index, j);
  }

  PLESIO_INLINE bool accepts(std::int32_t j, Image image, bool is_near) const {
    const auto shift = [&] {
      return shift_by_rules(sorted_.stored_rules, structure_, self_.index, j, image);
    };
    if (!Plain && exclusions_.contains(self_.index, j, shift)) return false;
    return rules_accept(sorted_.stored_rules, structure_, self_.index, j, image, is_near);
  }

  /// Works on masks, so that a GPU keeps the batch in registers.
  PLESIO_INLINE void settle(const Sites<Real>& sites, std::int64_t place, const Probe<Real>& probe,
                            const Real (&excess)[Batch::size], Batch& batch) const {
    std::uint32_t pairs = 0;
    std::uint32_t near = 0;
    PLESIO_UNROLL
    for (int k = 0; k < Batch::size; ++k) {
      pairs |= static_cast<std::uint32_t>(batch.is_pair[k]) << k;
      near |= static_cast<std::uint32_t>(excess[k] < -probe.band) << k;
    }
    PLESIO_UNROLL_BY(1)
    for (int k = 0; pairs >> k != 0; ++k) {
      const bool is_near = (near >> k & 1) != 0;
      if ((pairs >> k & 1) == 0 || (Plain && is_near)) continue;
      const std::int32_t j = sites.template load<OnHost>(place + k).index;
      if (!accepts(j, probe.image, is_near)) pairs ^= 1U << k;
    }
    PLESIO_UNROLL
    for (int k = 0; k < Batch::size; ++k) batch.is_pair[k] = (pairs >> k & 1) != 0;
  }

  /// One loop for each kind of reach, so that none of them branches.
  PLESIO_INLINE Marks mark(std::int32_t place, int count, const Probe<Real>& probe) const {
    if (!is_sized()) {
      return mark(sorted_.sites.whole + place, count, probe,
                  [&](const Site<Real>& /*site*/) { return sorted_.cutoff; });
    }
    using Sized = SizedSite<Real>;
    const Sized* sites = sorted_.sites.sized + place;
    if (sorted_.rules.reach.types == 0) {
      const ReachRule<Real> rule = radius_rule();
      return mark(sites, count, probe, [&](const Sized& site) { return rule(site.size); });
    }
    const Real* reaches = type_reaches();
    return mark(sites, count, probe,
                [&](const Sized& site) { return reaches[static_cast<int>(site.size)]; });
  }

  template <class AnySite, class ReachTo>
  PLESIO_INLINE static Marks mark(const AnySite* sites, int count, const Probe<Real>& probe,
                                  const ReachTo& reach_to) {
    Marks marks;
    int done = 0;
    PLESIO_UNROLL_BY(1)
    for (; done < count; done += Batch::size) {
      PLESIO_UNROLL
      for (int k = 0; k < Batch::size; ++k) {
        const AnySite site = *sites++;
        const Real reach = reach_to(site);
        const Vector3<Real> d = probe.to(site);
        const Real beyond = d.x * d.x + (d.y * d.y + (d.z * d.z - (reach * reach + probe.band)));
        marks.maybe = append_sign(marks.maybe, beyond);
        marks.surely = append_sign(marks.surely, beyond + 2 * probe.band);
      }
    }
    return {marks.maybe >> (done - count), marks.surely >> (done - count)};
  }

  const SortedParticles<Real>& sorted_;
  Site<Real> self_;
  std::int32_t place_;
  int structure_ = 0;
  Real size_ = 0;
  Exclusions exclusions_;
  IndexRange around_excluded_;
  bool meets_special_ = false;
};

}  // namespace plesio::detail::pairs
