// Sorts a few dozen candidates without a branch that depends on them: each one's place is the
// number of those that come before it.
#if defined(PLESIO_SELECT_SIMD_RANKS) == defined(HWY_TARGET_TOGGLE)
#if defined(PLESIO_SELECT_SIMD_RANKS)
#undef PLESIO_SELECT_SIMD_RANKS
#else
#define PLESIO_SELECT_SIMD_RANKS
#endif

#include <algorithm>
#include <numeric>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

/// Candidates as two rows of signed integers, ordered by (key, tie). Each row has room for a
/// multiple of 32.
template <class Word>
struct CandidateRows {
  Word* keys;
  Word* ties;
};

template <class Word>
HWY_INLINE hn::Mask<Tag<Word>> keys_up_to(const Word* keys, int at, int count, Word most) {
  constexpr Tag<Word> d;
  const auto exists = hn::Lt(hn::Iota(d, 0), hn::Set(d, count - at));
  return hn::AndNot(hn::Gt(hn::LoadU(d, keys + at), hn::Set(d, most)), exists);
}

/// Drops all keys above one that it finds by bisection, and returns that. It leaves at least
/// `wanted`, and few more unless keys are equal. No key may be negative.
template <class Word>
HWY_NOINLINE Word trim(CandidateRows<Word> rows, int& count, int wanted) {
  constexpr Tag<Word> d;
  const int given = count;
  Word too_low = -1;
  Word most = *std::max_element(rows.keys, rows.keys + given);
  // Near the top first: the bits of a distance are its logarithm.
  Word step = Word{1} << (sizeof(Word) == 4 ? 23 : 52);
  while (count > wanted + wanted / 8 + 8 && most - 1 > too_low) {
    const Word tried = most - smaller<Word>(step, (most - 1 - too_low) / 2 + 1);
    int kept = 0;
    for (int at = 0; at < given; at += width<Word>)
      kept += bit_count(bits_of<Word>(keys_up_to(rows.keys, at, given, tried)));
    if (kept < wanted) {
      too_low = tried;
    } else {
      most = tried;
      count = kept;
      step += smaller(step, largest<Word> - step);
    }
  }
  for (int at = 0, kept = 0; at < given; at += width<Word>) {
    const Packer<Word> packer(keys_up_to(rows.keys, at, given, most));
    packer.store(hn::LoadU(d, rows.keys + at), rows.keys + kept);
    packer.store(hn::LoadU(d, rows.ties + at), rows.ties + kept);
    kept += packer.count();
  }
  return most;
}

/// Returns whether all ranks differ, as they do unless keys are equal and ties are ignored.
template <bool BreaksTies, class Word>
HWY_INLINE bool count_ranks(CandidateRows<Word> rows, int count, Word* ranks) {
  constexpr Tag<Word> d;
  constexpr int n = width<Word>;
  constexpr int vectors = n == 16 ? 2 : 4;
  Vector<Word> total = hn::Zero(d);
  for (int first = 0; first < count; first += vectors * n) {
    Vector<Word> keys[vectors], ties[vectors], before[vectors];
    for (int v = 0; v < vectors; ++v) {
      keys[v] = hn::LoadU(d, rows.keys + first + v * n);
      ties[v] = hn::LoadU(d, rows.ties + first + v * n);
      before[v] = hn::Zero(d);
    }
    for (int j = 0; j < count; ++j) {
      const Vector<Word> key = hn::Set(d, rows.keys[j]);
      for (int v = 0; v < vectors; ++v) {
        auto comes_first = hn::Lt(key, keys[v]);
        if constexpr (BreaksTies) {
          const auto wins_tie = hn::Lt(hn::Set(d, rows.ties[j]), ties[v]);
          comes_first = hn::Or(comes_first, hn::And(hn::Eq(key, keys[v]), wins_tie));
        }
#if HWY_TARGET == HWY_AVX3
        before[v] = hn::IfThenElse(comes_first, hn::Add(before[v], hn::Set(d, 1)), before[v]);
#else
        before[v] = hn::Sub(before[v], hn::VecFromMask(d, comes_first));
#endif
      }
    }
    for (int v = 0; v < vectors; ++v) {
      const Vector<Word> places = hn::Add(hn::Iota(d, v * n), hn::Set(d, first));
      const auto exists = hn::Lt(places, hn::Set(d, count));
      hn::StoreU(hn::IfThenElse(exists, before[v], places), d, ranks + first + v * n);
      total = hn::Add(total, hn::IfThenElseZero(exists, before[v]));
    }
  }
  return hn::GetLane(hn::SumOfLanes(d, total)) == count * (count - 1) / 2;
}

/// The first of the candidates in one vector.
template <class Word>
HWY_INLINE void pick_least(CandidateRows<Word> from, int count, CandidateRows<Word> to) {
  constexpr Tag<Word> d;
  const Vector<Word> none = hn::Set(d, largest<Word>);
  const Vector<Word> keys = hn::IfThenElse(hn::FirstN(d, count), hn::LoadU(d, from.keys), none);
  const Vector<Word> least = hn::MinOfLanes(d, keys);
  const Vector<Word> ties = hn::IfThenElse(hn::Eq(keys, least), hn::LoadU(d, from.ties), none);
  *to.keys = hn::GetLane(least);
  *to.ties = hn::GetLane(hn::MinOfLanes(d, ties));
}

/// Each place of one vector picks its candidate.
template <class Word>
HWY_INLINE void gather_by_ranks(CandidateRows<Word> from, int count, const Word* ranks,
                                CandidateRows<Word> to) {
  constexpr Tag<Word> d;
  const Vector<Word> places = hn::Iota(d, 0);
  Vector<Word> keys = hn::Zero(d);
  Vector<Word> ties = hn::Zero(d);
  for (int j = 0; j < count; ++j) {
    const auto is_here = hn::Eq(places, hn::Set(d, ranks[j]));
    keys = hn::IfThenElse(is_here, hn::Set(d, from.keys[j]), keys);
    ties = hn::IfThenElse(is_here, hn::Set(d, from.ties[j]), ties);
  }
  hn::StoreU(keys, d, to.keys);
  hn::StoreU(ties, d, to.ties);
}

/// A few at a time, since a load may have to wait for the address of every store before it.
template <class Word>
HWY_INLINE void scatter_by_ranks(CandidateRows<Word> from, int count, const Word* ranks,
                                 CandidateRows<Word> to) {
  for (int j = 0; j < count; j += 4) {
    const Word places[] = {ranks[j], ranks[j + 1], ranks[j + 2], ranks[j + 3]};
    const Word keys[] = {from.keys[j], from.keys[j + 1], from.keys[j + 2], from.keys[j + 3]};
    const Word ties[] = {from.ties[j], from.ties[j + 1], from.ties[j + 2], from.ties[j + 3]};
    for (int i = 0; i < 4; ++i) {
      to.keys[places[i]] = keys[i];
      to.ties[places[i]] = ties[i];
    }
  }
}

/// For hundreds. Dealt into as many buckets as there are candidates, each needs to be compared only
/// with the few beside it. Returns false if they crowd in one. It reorders `from`.
template <class Word, class Value>
HWY_NOINLINE bool sort_by_buckets(CandidateRows<Word> from, int count, CandidateRows<Word> to,
                                  Word* HWY_RESTRICT spare, const Value& value) {
  constexpr int fullest_bucket = 48;
  Word least = from.keys[0];
  Word most = least;
  for (int j = 0; j < count; ++j) {
    least = smaller(least, from.keys[j]);
    most = larger(most, from.keys[j]);
  }
  const auto low = value(least);
  const auto scale = static_cast<decltype(low)>(count - 1) / (value(most) - low);
  if (!is_finite(scale)) return false;
  const auto bucket_of = [&](Word key) {
    return smaller(static_cast<int>((value(key) - low) * scale), count - 1);
  };

  std::fill_n(spare, count, 0);
  for (int j = 0; j < count; ++j) ++spare[bucket_of(from.keys[j])];
  Word window = 0;
  for (int j = 0; j < count; ++j) window = larger(window, spare[j]);
  if (window > fullest_bucket) return false;
  std::exclusive_scan(spare, spare + count, spare, Word{0});
  for (int j = 0; j < count; ++j) {
    const Word place = spare[bucket_of(from.keys[j])]++;
    to.keys[place] = from.keys[j];
    to.ties[place] = from.ties[j];
  }

  const auto is_before = [&](int a, int b) -> Word {
    return (to.keys[a] < to.keys[b]) | ((to.keys[a] == to.keys[b]) & (to.ties[a] < to.ties[b]));
  };
  std::iota(spare, spare + count, 0);
  for (int apart = 1; apart < window; ++apart) {
    for (int j = apart; j < count; ++j) spare[j] -= is_before(j, j - apart);
    for (int j = apart; j < count; ++j) spare[j - apart] += is_before(j, j - apart);
  }
  for (int j = 0; j < count; ++j) {
    from.keys[spare[j]] = to.keys[j];
    from.ties[spare[j]] = to.ties[j];
  }
  std::copy_n(from.keys, count, to.keys);
  std::copy_n(from.ties, count, to.ties);
  return true;
}

/// Writes at least the first `wanted`. `spare` is one more row.
template <class Word>
HWY_NOINLINE void sort_by_ranks(CandidateRows<Word> from, int count, int wanted,
                                CandidateRows<Word> to, Word* spare) {
  constexpr int most_counted = 200 * width<Word>;  // Counting is quadratic.
  if (count > most_counted) {
    std::iota(spare, spare + count, 0);
    std::sort(spare, spare + count, [&](Word a, Word b) {
      return std::pair(from.keys[a], from.ties[a]) < std::pair(from.keys[b], from.ties[b]);
    });
    for (int j = 0; j < count; ++j) {
      to.keys[j] = from.keys[spare[j]];
      to.ties[j] = from.ties[spare[j]];
    }
    return;
  }
  if (!count_ranks<false>(from, count, spare)) count_ranks<true>(from, count, spare);
  if (wanted > width<Word>) return scatter_by_ranks(from, count, spare, to);
  gather_by_ranks(from, count, spare, to);
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
