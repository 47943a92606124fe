// A CPU takes as long to find a particle's runs as to test them. So a few consecutive particles of
// a plain system share one copy of the sites within reach of their box, in the order of a Walk.
#pragma once

#include "grid/rows.hpp"

namespace plesio::detail::pairs {

template <class Lanes>
class SharedCandidates {
  using Batch = Candidates<true>;

 public:
  static constexpr int group = 8;

  /// Searches as a Walk does.
  struct Member {
    int32_t row() const { return filter.self().index; }

    template <class Sink>
    void run(Sink& sink) const {
      const Site<float>& self = filter.self();
      const Probe<float> probe{{self.x, self.y, self.z}, home_image, band};
      const IndexRange dropped = filter.dropped_in(home_image);
      for (int at = group; at < end; at += Batch::size) {
        sink.take(filter.test(at, end - at, probe, dropped), home_image);
      }
    }

    PairFilter<float, true, true> filter;
    float band;
    int end;
  };

  explicit SharedCandidates(const SortedParticles<float>& sorted)
      : sorted_(sorted), copy_(sorted), radius_(sorted.cutoff + sorted.first_grid.bin_margin) {
    copy_.sites = {nullptr, x_, y_, z_, indices_, nullptr};
  }

  /// For the group from `first` on. Returns false if it is spread out, near a periodic face, or has
  /// too many candidates.
  bool gather(int64_t first) {
    const Grid<float>& grid = sorted_.first_grid;
    const Sites<float>& sites = sorted_.sites;
    const Side x(grid.x, sites.x + first, radius_);
    const Side y(grid.y, sites.y + first, radius_);
    const Side z(grid.z, sites.z + first, radius_);
    if (!x.is_fit || !y.is_fit || !z.is_fit) return false;

    Batch batch;
    int32_t least_row = largest<int32_t>;
    for (int k = 0; k < Batch::size; ++k) batch.is_pair[k] = k < group;
    for (int k = 0; k < group; ++k) least_row = smaller(least_row, sites.indices[first + k]);
    const int32_t last_dropped = sorted_.rules.half ? least_row : -1;
    size_ = 0;
    append(first, batch);
    for (int layer = z.first_bin; layer <= z.last_bin; ++layer) {
      for (int row = y.first_bin; row <= y.last_bin; ++row) {
        const uint64_t key = grid.pencil_key(row, layer);
        const int64_t end = sorted_.directory.first_at(grid, key + x.last_bin + 1);
        for (int64_t at = sorted_.directory.first_at(grid, key + x.first_bin); at < end;
             at += Batch::size) {
          if (size_ > capacity - Batch::size) return false;
          const auto left = static_cast<int32_t>(end - at);
          for (int k = 0; k < Batch::size; ++k) {
            const Site<float> site = sites.load<true>(at + k);
            const float gap = squared_norm(x.gap(site.x), y.gap(site.y), z.gap(site.z));
            batch.is_pair[k] = (k < left) & (gap <= square(radius_)) & (site.index > last_dropped);
          }
          append(at, batch);
        }
      }
    }
    return true;
  }

  Member member(int k) const {
    return {{copy_, k}, sorted_.first_grid.margin * (sorted_.cutoff + radius_), size_};
  }

 private:
  static constexpr int capacity = 1024;

  /// The group's box along one axis. The margin of bins covers the roundings here too.
  struct Side {
    Side(const Axis<float>& axis, const float* members, float radius) {
      float low = members[0];
      float high = low;
      for (int k = 1; k < group; ++k) {
        low = smaller(low, members[k]);
        high = larger(high, members[k]);
      }
      middle = (low + high) / 2;
      half = (high - low) / 2;
      first_bin = axis.bin_of(low - radius);
      last_bin = axis.bin_of(high + radius);
      is_fit =
          half <= radius && axis.image_of(low - radius) == 0 && axis.image_of(high + radius) == 0;
    }

    float gap(float coordinate) const {
      const float outside = std::fabs(coordinate - middle) - half;
      return (outside + std::fabs(outside)) / 2;
    }

    float middle, half;
    int first_bin, last_bin;
    bool is_fit;
  };

  /// Copies the sites from `place` on that the batch marks.
  void append(int64_t place, const Batch& batch) {
    const Sites<float>& sites = sorted_.sites;
    Lanes::pack(batch.is_pair, sites.x + place, x_ + size_);
    Lanes::pack(batch.is_pair, sites.y + place, y_ + size_);
    Lanes::pack(batch.is_pair, sites.z + place, z_ + size_);
    size_ += Lanes::pack(batch.is_pair, sites.indices + place, indices_ + size_);
  }

  const SortedParticles<float>& sorted_;
  SortedParticles<float> copy_;  // With the sites below: the group, and then its candidates.
  float radius_;
  int size_ = 0;
  float x_[capacity + Batch::size] = {};
  float y_[capacity + Batch::size] = {};
  float z_[capacity + Batch::size] = {};
  int32_t indices_[capacity + Batch::size] = {};
};

}  // namespace plesio::detail::pairs
