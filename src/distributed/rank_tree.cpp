#include "distributed/rank_tree.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "distributed/steps.hpp"

namespace plesio::detail::mpi {
namespace {

/// Two boxes are joined if that adds at most this share of the hull's width on any side.
constexpr double joining_tolerance = 1.0 / 64;

/// Halves cannot overflow.
double half_width(const Window& box, int axis) {
  return box.high[axis] / 2 - box.low[axis] / 2;
}

bool line_up_along(int direction, const Window& a, const Window& b, const Window& hull) {
  for (int axis = 0; axis < 3; ++axis) {
    const double added =
        axis == direction
            ? gap(a.low[axis], a.high[axis], b.low[axis], b.high[axis])
            : std::max(std::abs(a.low[axis] - b.low[axis]), std::abs(a.high[axis] - b.high[axis]));
    if (added > 2 * joining_tolerance * half_width(hull, axis)) return false;
  }
  return true;
}

struct Domain {
  Domain(int32_t owner, std::span<const Window> parts, const FurtherSides& sides)
      : rank(owner),
        further(sides),
        boxes(parts),
        hull(std::accumulate(parts.begin(), parts.end(), Window::empty(), Window::join)) {}

  double middle(int axis) const {
    if (axis < 3) return hull.low[axis] + half_width(hull, axis);
    const auto [low, high] = further.sides[axis - 3];
    return low <= high ? low / 2 + high / 2 : 0;
  }

  int32_t rank;
  FurtherSides further;
  std::span<const Window> boxes;
  Window hull;
};

class TreeBuilder {
 public:
  explicit TreeBuilder(const Periodicity<double>& periodicity) : periodicity_(periodicity) {}

  const std::vector<RankNode>& nodes() const { return nodes_; }
  const std::vector<FurtherSides>& further() const { return further_; }
  int32_t size() const { return static_cast<int32_t>(nodes_.size()); }

  void add(std::span<Domain> domains) {
    if (domains.empty()) return;
    if (domains.size() == 1) return add_boxes(domains[0]);
    Window hull = Window::empty();
    FurtherSides sides;
    for (const Domain& domain : domains) {
      hull = Window::join(hull, domain.hull);
      sides = FurtherSides::join(sides, domain.further);
    }
    further_.push_back(sides);
    const int32_t node = size();
    nodes_.push_back({.box = hull, .rank = -1, .after_hit = node + 1});

    const int axis = longest_axis(domains);
    const size_t half = domains.size() / 2;
    std::ranges::nth_element(domains, domains.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](const Domain& domain) { return domain.middle(axis); });
    add(domains.first(half));
    add(domains.subspan(half));
    nodes_[node].after_miss = size();
  }

 private:
  void add_boxes(const Domain& domain) {
    const bool has_several = domain.boxes.size() > 1;
    const int32_t end = size() + static_cast<int32_t>(domain.boxes.size()) + (has_several ? 1 : 0);
    if (has_several) nodes_.push_back({domain.hull, -1, end, size() + 1});
    for (const Window& box : domain.boxes) nodes_.push_back({box, domain.rank, size() + 1, end});
    further_.resize(nodes_.size(), domain.further);
  }

  /// Along which the domains' middles are spread the most.
  int longest_axis(std::span<const Domain> domains) const {
    double lengths[most_tree_dimensions];
    for (int axis = 0; axis < most_tree_dimensions; ++axis) {
      const auto [first, last] = std::ranges::minmax_element(
          domains, {}, [&](const Domain& domain) { return domain.middle(axis); });
      lengths[axis] = (last->middle(axis) - first->middle(axis)) *
                      (axis < 3 && periodicity_.is_periodic(axis) ? periodicity_.widths[axis] : 1);
    }
    return static_cast<int>(std::ranges::max_element(lengths) - lengths);
  }

  const Periodicity<double>& periodicity_;
  std::vector<RankNode> nodes_;
  std::vector<FurtherSides> further_;
};

bool is_oblique(const CellGeometry& cell) {
  const Vector3<double>* v = cell.lattice.vectors;
  return dot(v[0], v[1]) != 0 || dot(v[1], v[2]) != 0 || dot(v[2], v[0]) != 0;
}

/// In 2^-32 of a cell. Open axes, which all bases share, count relative to the boxes' hull.
int64_t volume_of(const Survey& survey) {
  const Window hull =
      std::accumulate(survey.boxes.begin(), survey.boxes.end(), Window::empty(), Window::join);
  double total = 0;
  for (const Window& box : survey.boxes) {
    double volume = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double whole = survey.cell.steps().is_periodic(axis) ? 0.5 : half_width(hull, axis);
      if (half_width(box, axis) < whole) volume *= half_width(box, axis) / whole;
    }
    total += volume;
  }
  return static_cast<int64_t>(total * 0x1p32);
}

}  // namespace

const Survey& tighter_of(Collective& ranks, const Survey& usual, const Survey& other) {
  const std::vector<int64_t> gains = ranks.gather(volume_of(usual) / 4 * 3 - volume_of(other));
  return std::accumulate(gains.begin(), gains.end(), int64_t{0}) > 0 ? other : usual;
}

std::vector<Window> simplify(std::vector<Window> boxes, const Window& hull) {
  std::erase_if(boxes, [](const Window& box) { return box.low[0] > box.high[0]; });
  for (int direction = 2; direction >= 0; --direction) {
    std::vector<Window> joined;
    for (Window box : boxes) {
      box.magnitude = hull.magnitude;
      const auto partner = std::ranges::find_if(
          joined, [&](const Window& other) { return line_up_along(direction, box, other, hull); });
      if (partner == joined.end()) {
        joined.push_back(box);
      } else {
        *partner = Window::join(*partner, box);
      }
    }
    boxes = std::move(joined);
  }
  return boxes;
}

RankTree gather_rank_tree(Collective& ranks, const Device& device, Scratch& scratch,
                          const Survey& own, const std::vector<FurtherSides>& own_further) {
  const std::vector<int64_t> counts = ranks.gather(std::ssize(own.boxes));
  const std::vector<Window> boxes = ranks.gather(own.boxes, counts);
  const bool is_wide = !own_further.empty();
  const std::vector<FurtherSides> further =
      is_wide ? ranks.gather(own_further, std::vector<int64_t>(ranks.size(), 1))
              : std::vector<FurtherSides>(ranks.size());

  RankTree rank_tree{.periodicity = own.cell.periodicity<double>(),
                     .is_periodic = own.cell.is_periodic(),
                     .is_oblique = is_oblique(own.cell.steps())};
  ranks.attempt([&] {
    std::vector<Domain> others;
    std::vector<Domain> home;
    std::span<const Window> rest = boxes;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (counts[rank] == 0) continue;
      (rank == ranks.rank() ? home : others)
          .emplace_back(rank, rest.first(counts[rank]), further[rank]);
      rest = rest.subspan(counts[rank]);
    }
    if (others.empty()) return;
    TreeBuilder tree(rank_tree.periodicity);
    tree.add(others);
    rank_tree.others_end = tree.size();
    tree.add(home);
    rank_tree.own_end = tree.size();
    rank_tree.nodes = upload_array(device, scratch, tree.nodes());
    if (is_wide) rank_tree.further = upload_array(device, scratch, tree.further());
  });
  return rank_tree;
}

}  // namespace plesio::detail::mpi
