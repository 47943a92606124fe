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
  uint32_t first;  // The complement of its least index; in the end, its label.
};

/// `Members` has `member(item)`, which runs once, and then `settled(item)` and `index(item)`.
template <class Atomics, class Members>
struct TallyGroups {
  PLESIO_INLINE void operator()(int64_t item) const {
    const Member member = members.member(static_cast<int32_t>(item));
    if (member.group == none) return;
    Tally& tally = tallies[member.group];
    const uint32_t first = ~static_cast<uint32_t>(member.index);
    if (first > Atomics::load(&tally.first)) Atomics::max(&tally.first, first);
    if (member.weight != 0) Atomics::add(&tally.size, member.weight);
  }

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

struct LabelGroups {
  PLESIO_INLINE void operator()(int64_t group) const {
    Tally& tally = tallies[group];
    if (tally.size == 0) return;
    const auto index = static_cast<int32_t>(~tally.first);
    tally.first = marks_before[index / 32] + rank_in(marks[index / 32], index % 32);
    if (results.sizes != nullptr) results.sizes[tally.first] = tally.size;
    if (results.first_points != nullptr) results.first_points[tally.first] = index;
  }

  Tally* tallies;
  const uint32_t* marks;
  const int64_t* marks_before;
  GroupArrays results;
};

template <class Members>
struct LabelPoints {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int32_t group = members.settled(item);
    labels[members.index(item)] = group == none ? none : static_cast<int32_t>(tallies[group].first);
  }

  Members members;
  const Tally* tallies;
  int32_t* labels;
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
    device.for_each("plesio::tally_groups", points_,
                    TallyGroups<Atomics, Members>{members, tallies_});
    device.for_each("plesio::mark_firsts", points_, MarkFirsts<Atomics>{tallies_, marks_});
    device.for_each("plesio::count_marks", words_, CountMarks{marks_, marks_before_});
    device.scan(marks_before_, words_, spare_);
    const GroupArrays results =
        provide(static_cast<int32_t>(device.read(marks_before_ + words_ - 1)));
    device.for_each("plesio::label_groups", points_,
                    LabelGroups{tallies_, marks_, marks_before_, results});
    device.for_each("plesio::label_points", points_,
                    LabelPoints<Members>{members, tallies_, results.labels});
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
