// Numbers groups in the order of their least indices, which no order of threads can change.
#pragma once

#include "clusters/results.hpp"
#include "clusters/space.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::clusters {

/// One point, which may speak for others of its group.
struct Member {
  int32_t index;
  int32_t group;  // Below the number of points, or `none`.
  int32_t weight;
};

/// What is known about a group so far. All zeros say that it has no points.
struct alignas(8) Tally {
  int32_t size;
  uint32_t first;  // The complement of its least index.
};

/// `Members` has `member(item)`, which runs once, and then `settled(item)` and `index(item)`.
template <class Atomics, class Members>
struct TallyGroups {
  /// A worker takes a few items, and adds up those of one group: all may be in the same one.
  static constexpr int each = 8;
  static constexpr int apart = 32;

  static int64_t workers_for(int64_t items) { return divide_up(items, each * apart) * apart; }

  PLESIO_INLINE void operator()(int64_t worker) const {
    Member sum{0, none, 0};
    for (int i = 0; i < each; ++i) {
      const int64_t item = (worker / apart * each + i) * apart + worker % apart;
      if (item >= items) break;
      const Member next = members.member(static_cast<int32_t>(item));
      if (next.group == sum.group) {
        sum = Member{smaller(sum.index, next.index), sum.group, sum.weight + next.weight};
      } else if (next.group != none) {
        add(sum);
        sum = next;
      }
    }
    add(sum);
  }

  PLESIO_INLINE void add(const Member& member) const {
    if (member.group == none) return;
    Tally& tally = tallies[member.group];
    const uint32_t first = ~static_cast<uint32_t>(member.index);
    if (first > Atomics::peek(&tally.first)) Atomics::max(&tally.first, first);
    if (member.weight != 0) Atomics::add(&tally.size, member.weight);
  }

  int32_t items;
  Members members;
  Tally* tallies;
};

/// A bit for each index, set if it is the least of a group.
template <class Atomics>
struct MarkFirsts {
  PLESIO_INLINE void operator()(int64_t group) const {
    const uint32_t index = ~tallies[group].first;
    if (tallies[group].size != 0) Atomics::bit_or(marks + index / 32, 1U << index % 32);
  }

  const Tally* tallies;
  uint32_t* marks;
};

struct CountMarks {
  PLESIO_INLINE void operator()(int64_t word) const { counts[word] = bit_count(marks[word]); }

  const uint32_t* marks;
  int64_t* counts;
};

struct Firsts {
  PLESIO_INLINE bool has(int32_t index) const { return has_lane(marks[index / 32], index % 32); }

  PLESIO_INLINE int32_t label_of(int32_t index) const {
    return static_cast<int32_t>(marks_before[index / 32]) + rank_in(marks[index / 32], index % 32);
  }

  const uint32_t* marks;
  const int64_t* marks_before;
};

/// In the order of the indices, it writes all that holds for noise and for groups of one. Often
/// that leaves little to scatter.
struct LabelFirsts {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto index = static_cast<int32_t>(item);
    const int32_t label = results.labels[index] = firsts.has(index) ? firsts.label_of(index) : none;
    if (label == none) return;
    if (results.sizes != nullptr) results.sizes[label] = 1;
    if (results.first_points != nullptr) results.first_points[label] = index;
  }

  Firsts firsts;
  GroupArrays results;
};

template <class Members>
struct LabelOthers {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int32_t group = members.settled(item);
    if (group == none || tallies[group].size == 1) return;
    const auto first = static_cast<int32_t>(~tallies[group].first);
    const int32_t index = members.index(item);
    const int32_t label = results.labels[index] = firsts.label_of(first);
    if (index == first && results.sizes != nullptr) results.sizes[label] = tallies[group].size;
  }

  Members members;
  const Tally* tallies;
  Firsts firsts;
  GroupArrays results;
};

template <class Device>
class Numbering {
  using Atomics = typename Device::Atomics;

 public:
  Numbering() = default;

  Numbering(Carver& carver, const Device& device, int32_t points)
      : points_(points),
        words_(points / 32 + 2),
        tallies_(carver.take<Tally>(points)),
        marks_(carver.take<uint32_t>(words_)),
        marks_before_(carver.take<int64_t>(words_)),
        spare_(carver.take<std::byte>(device.spare_bytes(words_))) {}

  /// Returns the arrays that `provide(count)` gave, with their labels, sizes and first points.
  template <class Members, class Provide>
  GroupArrays run(const Device& device, const Members& members, const Provide& provide) const {
    device.clear(tallies_, points_ * sizeof(Tally));
    device.clear(marks_, words_ * sizeof(uint32_t));
    using Step = TallyGroups<Atomics, Members>;
    device.for_each("plesio::tally_groups", Step::workers_for(points_),
                    Step{points_, members, tallies_});
    device.for_each("plesio::mark_firsts", points_, MarkFirsts<Atomics>{tallies_, marks_});
    device.for_each("plesio::count_marks", words_, CountMarks{marks_, marks_before_});
    device.scan(marks_before_, words_, spare_);
    const GroupArrays results =
        provide(static_cast<int32_t>(device.read(marks_before_ + words_ - 1)));
    const Firsts firsts{marks_, marks_before_};
    device.for_each("plesio::label_firsts", points_, LabelFirsts{firsts, results});
    device.for_each("plesio::label_others", points_,
                    LabelOthers<Members>{members, tallies_, firsts, results});
    return results;
  }

 private:
  int32_t points_ = 0;
  int32_t words_ = 0;  // The last is empty, for the total.
  Tally* tallies_ = nullptr;
  uint32_t* marks_ = nullptr;
  int64_t* marks_before_ = nullptr;
  void* spare_ = nullptr;
};

}  // namespace plesio::detail::clusters
