// The second search of one query into any number of images, and `search_images`.
#pragma once

#include "select/top_k.hpp"
#include "tree/periodic/near_images.hpp"
#include "tree/simd/entries.hpp"

namespace plesio::detail {

template <LaneModel Lanes, class Scalar>
class ImageSearch {
  using Item = Candidate<Scalar, ImageId>;

 public:
  PLESIO_INLINE ImageSearch(const Lanes& lanes, const ImageArguments<Scalar>& arguments,
                            const Query<Scalar>& query, std::byte* memory)
      : lanes_(lanes),
        arguments_(arguments),
        query_(query),
        best_(lanes, arguments.k,
              {reinterpret_cast<Item*>(memory),
               TopKBuffer<Item>::capacity_for(arguments.k, Lanes::is_serial), true}) {}

  /// Returns false, and writes nothing, if the query would need too many images.
  PLESIO_INLINE bool run(const ImageQuery& look) {
    const bool is_near = look.sides != ImageQuery::any_images;
    wraps_ = !is_near && arguments_.periodicity.wraps();
    has_changed_ = wraps_;  // The open search has then measured other points than the caller's.
    if (!wraps_) {
      best_.resume([&](uint32_t j) {
        const Candidate<Scalar> found = arguments_.found(query_, j);
        return Item{{found.index, {}}, found.key};
      });
    }
    if (is_near) {
      visit_images(look.range());
    } else if (!visit_shells()) {
      return false;
    }
    if (has_changed_) write();
    return true;
  }

 private:
  PLESIO_INLINE Norm norm() const { return arguments_.search.metric.norm; }

  PLESIO_INLINE Reach<Scalar> reach() const {
    return arguments_.reach(query_, {best_.worst().index.index, best_.worst().key});
  }

  /// Takes ever larger cubes of images around the nearest, until one covers the query's reach.
  PLESIO_INLINE bool visit_shells() {
    if (!has_images(query_, arguments_.tree.points)) return true;
    const ImageFinder<Scalar> finder(arguments_.periodicity, query_.point, norm());
    if (finder.is_too_far()) return false;
    slack_ = finder.rounded_slack();

    const double allowed = most_images + 8.0 * arguments_.k;
    const int32_t center[3] = {finder.nearest(0), finder.nearest(1), finder.nearest(2)};
    double visited = 0;
    ImageRange range = finder.within(reach().bound());
    for (int32_t shell = 0; range.volume() != 0; ++shell) {
      // Until a query has its k nearest, its reach says nothing about the work ahead.
      const bool knows_reach = arguments_.search.by_index || best_.worst().is_real();
      if (shell > 1 && knows_reach && range.volume() > allowed) return false;
      for (int face = 0; face < (shell == 0 ? 1 : 6); ++face) {
        const ImageRange images = face_of(center, shell, face, range);
        visited += images.volume();
        if (visited > allowed) return false;
        if (images.volume() != 0) visit_images(images);
      }
      if (best_.worst().is_real()) best_.tighten();
      range = finder.within(reach().bound());
      if (covers(center, shell, range)) break;
    }
    return true;
  }

  /// One of the six faces of a cube, less what earlier faces have, cut to `range`.
  PLESIO_INLINE static ImageRange face_of(const int32_t (&center)[3], int32_t shell, int face,
                                          ImageRange range) {
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t side = face % 2 == 0 ? -shell : shell;
      const int32_t half = axis < face / 2 ? shell - 1 : shell;
      range.low[axis] = larger(range.low[axis], center[axis] + (axis == face / 2 ? side : -half));
      range.high[axis] = smaller(range.high[axis], center[axis] + (axis == face / 2 ? side : half));
    }
    return range;
  }

  PLESIO_INLINE static bool covers(const int32_t (&center)[3], int32_t shell,
                                   const ImageRange& range) {
    bool is_covered = true;
    for (int axis = 0; axis < 3; ++axis) {
      is_covered &=
          center[axis] - shell <= range.low[axis] && range.high[axis] <= center[axis] + shell;
    }
    return is_covered;
  }

  PLESIO_INLINE void visit_images(const ImageRange& images) {
    Shift image;
    for (image.x = images.low[0]; image.x <= images.high[0]; ++image.x) {
      for (image.y = images.low[1]; image.y <= images.high[1]; ++image.y) {
        for (image.z = images.low[2]; image.z <= images.high[2]; ++image.z) {
          if (wraps_ || !is_zero(image)) visit({arguments_.periodicity, image, wraps_, norm()});
        }
      }
    }
  }

  PLESIO_INLINE void visit(const TreeImage<Scalar>& image) {
    const auto near = NearMovedImage<Scalar>::in(image, query_.point, slack_);
    TreeCursor<Lanes, Scalar, NearMovedImage<Scalar>, Order::coarse> cursor(
        lanes_, arguments_.tree, near, query_.first, query_.last, arguments_.search.by_index);
    for (int32_t leaf = 0; (leaf = cursor.next_leaf(reach())) != no_leaf;) {
      const Point<Scalar>* points = arguments_.tree.points + leaf * fanout;
      const Reach<Scalar> own = reach();
      const uint32_t hits =
          positions_within(leaf * fanout, query_.first, query_.last) & lanes_.vote([&](int lane) {
            const Point<Scalar> p = points[lane];
            return p.is_present() & own.admits(near.at_least(near.image.key(p)), p.index);
          });
      if (hits == 0) continue;
      const auto found = per_lane(lanes_, [&](int lane) {
        return has_lane(hits, lane) ? measure(image, points[lane]) : Item::none();
      });
      const uint32_t better =
          vote_in(lanes_, hits, [&](int lane) { return found[lane] < best_.worst(); });
      best_.add(better, [&](int lane) { return found[lane]; });
      has_changed_ |= better != 0;
    }
  }

  /// None if it does not count.
  PLESIO_INLINE Item measure(const TreeImage<Scalar>& image, const Point<Scalar>& p) const {
    const SearchParameters<Scalar>& search = arguments_.search;
    const Match<Scalar> match = image.measure(query_.point, p, search.points, query_.cloud);
    const bool is_self = search.excludes(query_.point.index, p.index) && is_zero(match.shift);
    if (is_self || !(match.squared_distance <= query_.limit)) return Item::none();
    return {{p.index, match.shift}, search.by_index ? 0 : match.squared_distance};
  }

  PLESIO_INLINE void write() {
    const int32_t count = best_.finish([&](int32_t j, const Item& item) {
      arguments_.write(query_, j, {item.index.index, item.key}, item.index.shift);
    });
    on_lane(lanes_, 0, [&] { arguments_.search.rows.set_count(query_.row, count); });
  }

  const Lanes& lanes_;
  const ImageArguments<Scalar>& arguments_;
  const Query<Scalar>& query_;
  TopK<Lanes, Item> best_;
  Scalar slack_ = 0;
  bool wraps_ = false;
  bool has_changed_ = false;
};

template <class Device, class Scalar>
struct SearchAnyImages {
  using Lanes = typename Device::Lanes;

  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = query_warps};

  PLESIO_INLINE int64_t items() const { return arguments.counts->queries; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* memory,
                                int64_t item) const {
    const ImageQuery look = arguments.looks[item];
    const Query<Scalar> query = arguments.search.query(look.row);
    if (ImageSearch<Lanes, Scalar>(lanes, arguments, query, memory).run(look)) return;
    on_lane(lanes, 0, [&] {
      Device::Atomics::bit_or(&arguments.counts->refused, 1);
      arguments.marks.template add<typename Device::Atomics>(too_many_images);
      arguments.search.rows.spoil(look.row, static_cast<int32_t>(arguments.k));
    });
  }

  ImageArguments<Scalar> arguments;
};

template <class Device, class Scalar>
void search_images(const Device& device, const ImageArguments<Scalar>& arguments) {
  using Lanes = typename Device::Lanes;
  const DeviceTraits& traits = device.traits();
  const int32_t queries = arguments.search.queries.rows;
  if constexpr (!Lanes::is_serial) {
    const Workers workers{arguments.sets_near_apart ? smaller(queries, 192 * traits.processors)
                                                    : 0};
    launch_lanes(device, "plesio::search_near_images", SearchNearImages<Lanes, Scalar>{arguments},
                 workers);
  }
  constexpr const char* label = "plesio::search_images";
  if constexpr (LeadsToSimd<Device>) {
    device.on_simd(label, search_images_by_simd, &arguments);
  } else {
    launch_lanes(
        device, label, SearchAnyImages<Device, Scalar>{arguments},
        arguments.need(traits, queries, Lanes::is_serial).workers(traits, arguments.spill));
  }
}

}  // namespace plesio::detail
