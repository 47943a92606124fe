// Turns the caller's excluded pairs into Exclusions.
#pragma once

#include <utility>

#include "grid/input.hpp"
#include "grid/sort_scratch.hpp"

namespace plesio::detail::pairs {

/// Entry 2 k is pair k, and entry 2 k + 1 its reverse. An entry's number shares a word with one of
/// its indices, so two stable sorts order the entries by both.
struct KeyExclusions {
  enum class Round { by_second, by_first, write };

  static constexpr int entry_bits = 32;

  PLESIO_INLINE void operator()(int64_t place) const {
    const uint32_t entry = round == Round::by_second ? place : words[place];
    ExcludedPair pair = given[entry / 2];
    if (entry % 2 != 0) pair = {pair.second, pair.first, minus(Shift{}, pair.shift)};
    if (round == Round::write) {
      words[place] = exclusions.key(pair.first, pair.second);
      if (shifts != nullptr) shifts[place] = pair.shift;
    } else {
      const uint64_t index = round == Round::by_first ? pair.first : pair.second;
      words[place] = index << entry_bits | entry;
    }
  }

  GivenExclusions given;
  Exclusions exclusions;
  uint64_t* words;
  Shift* shifts;
  Round round;
};

template <class AnyDevice>
Exclusions sort_exclusions(const AnyDevice& device, const PairProblem& problem, int index_bits,
                           Scratch& scratch, const SortScratch& spare) {
  const int32_t count = 2 * problem.excluded_pairs;
  KeyExclusions step{GivenExclusions(problem.excluded), {.count = count, .index_bits = index_bits}};
  if (count == 0) return step.exclusions;
  uint64_t* other = scratch.carve([&](Carver& carver) {
    step.shifts = carver.take<Shift>(problem.excludes_shifts ? count : 0);
    step.words = carver.take<uint64_t>(count);
    return carver.take<uint64_t>(count);
  });
  using Round = KeyExclusions::Round;
  for (const Round round : {Round::by_second, Round::by_first, Round::write}) {
    step.round = round;
    device.for_each("plesio::pairs::key_excluded", count, step);
    if (round == Round::write) break;
    constexpr int low = KeyExclusions::entry_bits;
    if (device.sort(step.words, other, count, low, low + index_bits, spare.memory) == other) {
      std::swap(step.words, other);
    }
  }
  return {step.words, step.shifts, count, index_bits};
}

}  // namespace plesio::detail::pairs
