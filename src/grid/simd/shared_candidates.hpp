// A CPU takes longer to find a particle's runs than to test them. So a group shares one copy of the
// sites within reach of its box, in the order of a Walk.
#pragma once

#include "grid/simd/group.hpp"

namespace plesio::detail::pairs {

/// The copy's coordinates are from the group's center, in each site's own image. That rounds twice
/// more than a Walk does, so bands are doubled.
template <class Lanes, class Real, bool Plain>
class SharedCandidates {
  using Batch = Candidates<true>;
  using Group = ParticleGroup<Real, Plain>;

 public:
  SharedCandidates(const SortedParticles<Real>& sorted, const Group& group)
      : sorted_(sorted), group_(group) {}

  /// Returns false if there are too many.
  bool gather() {
    size_ = segment_count_ = 0;
    fits_ = true;
    least_index_ = sorted_.rules.half ? largest<int32_t> : 0;
    for (int k = 0; k < group_.size(); ++k) {
      least_index_ = smaller(least_index_, group_.member(k).self().index);
    }
    const Task whole{};
    RunFinder<Real, Plain, Group>(sorted_, whole, group_)
        .run([&](int32_t begin, int32_t end, const Probe<Real>& probe, Real reach) {
          if (begin != end)
            gather_run(begin, end, {probe.position, probe.image, 2 * probe.band}, reach);
        });
    return fits_;
  }

  /// Searches as member k's Walk does.
  template <class Sink>
  void run(int k, Sink& sink) {
    const auto& filter = group_.member(k);
    const Site<Real>& self = filter.self();
    const Vector3<Real> from = minus({self.x, self.y, self.z}, group_.self());
    const Sites<Real> copy{.x = x_, .y = y_, .z = z_, .indices = indices_, .sizes = sizes_};
    for (int s = 0, begin = 0; s < segment_count_; begin = segments_[s++].end) {
      const auto [end, image, band] = segments_[s];
      const IndexRange dropped = filter.dropped_in(image);
      for (int at = begin; at < end; at += Batch::size) {
        sink.take(filter.template test<Lanes>(copy, at, end - at, {from, image, band}, dropped),
                  image);
      }
    }
  }

 private:
  static constexpr int capacity = 1024;
  static constexpr int most_segments = 128;

  /// Consecutive sites of one image.
  struct Segment {
    /// Too wide a band would cost exact tests.
    bool suits(const Probe<Real>& probe) const {
      return image == probe.image && band <= 8 * probe.band;
    }

    int end;
    Image image;
    Real band;
  };

  void gather_run(int64_t begin, int64_t end, const Probe<Real>& probe, Real reach) {
    const int before = size_;
    for (int64_t at = begin; at < end && fits_; at += Batch::size) {
      gather_batch(at, static_cast<int32_t>(end - at), probe, reach);
      fits_ = size_ <= capacity - Batch::size;
    }
    if (size_ == before) return;
    if (segment_count_ == 0 || !segments_[segment_count_ - 1].suits(probe)) {
      segments_[segment_count_++] = {size_, probe.image, probe.band};
      fits_ &= segment_count_ < most_segments;
    }
    Segment& last = segments_[segment_count_ - 1];
    last.end = size_;
    last.band = larger(last.band, probe.band);
  }

  void gather_batch(int64_t place, int32_t count, const Probe<Real>& probe, Real run_reach) {
    const Sites<Real>& sites = sorted_.sites;
    Real reach[Batch::size];
    if (!Plain && sorted_.rules.reach.radii != Radii::none) {
      group_.largest_member().find_reaches(sites, place, reach);
    } else {
      for (Real& each : reach) each = run_reach;
    }
    const Vector3<Real> half = group_.extent().half;
    const auto gap = [](Real offset, Real half_side) {
      const Real outside = std::fabs(offset) - half_side;
      return (outside + std::fabs(outside)) / 2;
    };
    Batch::Flag is_near[Batch::size];
    Real x[Batch::size], y[Batch::size], z[Batch::size];
    for (int k = 0; k < Batch::size; ++k) {
      const Site<Real> site = sites.template load<true>(place + k);
      const Vector3<Real> d = probe.to(site);
      x[k] = d.x, y[k] = d.y, z[k] = d.z;
      const Real excess =
          squared_norm(gap(d.x, half.x), gap(d.y, half.y), gap(d.z, half.z)) - square(reach[k]);
      is_near[k] = (k < count) & (excess <= probe.band) & (site.index >= least_index_);
    }
    Lanes::pack(is_near, x, x_ + size_);
    Lanes::pack(is_near, y, y_ + size_);
    Lanes::pack(is_near, z, z_ + size_);
    if (!Plain && sites.sizes != nullptr) Lanes::pack(is_near, sites.sizes + place, sizes_ + size_);
    size_ += Lanes::pack(is_near, sites.indices + place, indices_ + size_);
  }

  const SortedParticles<Real>& sorted_;
  const Group& group_;
  int32_t least_index_ = 0;
  bool fits_ = false;
  int size_ = 0;
  int segment_count_ = 0;
  Segment segments_[most_segments];
  Real x_[capacity + Batch::size] = {};
  Real y_[capacity + Batch::size] = {};
  Real z_[capacity + Batch::size] = {};
  Real sizes_[Plain ? 1 : capacity + Batch::size] = {};
  int32_t indices_[capacity + Batch::size] = {};
};

}  // namespace plesio::detail::pairs
