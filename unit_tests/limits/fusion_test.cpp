// Callbacks are compiled in the user's file, under the user's flags, and must keep the contract's
// bits there. This file is compiled and linked with fast math.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>

#include <plesio/plesio.hpp>
#include "shapes/harness/scene.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

/// No compiler may fuse or reorder an operation with one on the other side of this.
template <class Scalar>
Scalar rounded(Scalar value) {
  const volatile Scalar stored = value;
  return stored;
}

/// Returns `compute()`, run without flushing.
template <class Compute>
auto in_default_mode(const Compute& compute) {
  std::fenv_t before;
  std::fegetenv(&before);
  std::fesetenv(FE_DFL_ENV);
  auto result = compute();
  std::fesetenv(&before);
  return result;
}

template <class Scalar>
std::int64_t bits_of(Scalar value) {
  return std::bit_cast<std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>>(value);
}

/// i, j, the shift, and the bits of the displacement and the squared distance.
using PairBits = std::array<std::int64_t, 9>;

template <class Scalar>
PairBits bits_of_pair(const Pair<Scalar>& pair) {
  const auto& [i, j, shift, d, squared] = pair;
  return {
      i, j, shift.x, shift.y, shift.z, bits_of(d.x), bits_of(d.y), bits_of(d.z), bits_of(squared)};
}

template <class Scalar>
Pair<Scalar> contract_pair(const std::vector<Scalar>& x, const Cell& cell, int i, int j,
                           Shift shift) {
  const int steps[3] = {shift.x, shift.y, shift.z};
  Scalar d[3];
  Scalar squared = 0;
  for (int c = 0; c < 3; ++c) {
    const auto step = [&](int v) {
      return rounded(static_cast<Scalar>(steps[v]) *
                     rounded(static_cast<Scalar>(cell.vectors[v][c])));
    };
    d[c] = rounded(x[3 * j + c] - x[3 * i + c]);
    if (cell.is_periodic()) d[c] = rounded(d[c] + rounded(rounded(step(0) + step(1)) + step(2)));
    squared = rounded(squared + rounded(d[c] * d[c]));
  }
  return {i, j, shift, {d[0], d[1], d[2]}, squared};
}

/// The cell is lower triangular, and more than twice as wide as the cutoff.
template <class Scalar>
std::vector<PairBits> contract_pairs(const std::vector<Scalar>& x, const Cell& cell,
                                     Scalar cutoff) {
  std::vector<PairBits> pairs;
  const int count = static_cast<int>(x.size() / 3);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      int steps[3] = {};
      for (int c = 2; c >= 0 && cell.is_periodic(); --c) {
        double left = x[3 * i + c] - x[3 * j + c];
        for (int v = c + 1; v < 3; ++v) left -= steps[v] * cell.vectors[v][c];
        steps[c] = static_cast<int>(std::lround(left / cell.vectors[c][c]));
      }
      const Pair<Scalar> pair = contract_pair(x, cell, i, j, {steps[0], steps[1], steps[2]});
      if (i != j && bits_of(pair.squared_distance) <= bits_of(rounded(cutoff * cutoff))) {
        pairs.push_back(bits_of_pair(pair));
      }
    }
  }
  return pairs;
}

template <class Scalar>
struct Record {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<Scalar>& pair) const {
    const int place = Kokkos::atomic_fetch_add(&count(), 1);
    if (place < pairs.extent_int(0)) pairs(place) = pair;
  }

  /// Sorted. It starts a new record.
  std::vector<PairBits> take() const {
    std::vector<Pair<Scalar>> found = to_vector(pairs);
    found.resize(to_vector(count).front());
    Kokkos::deep_copy(count, 0);
    std::vector<PairBits> bits(found.size());
    std::ranges::transform(found, bits.begin(), bits_of_pair<Scalar>);
    std::ranges::sort(bits);
    return bits;
  }

  RowMajor<Pair<Scalar>*> pairs;
  RowMajor<int> count;
};

template <class Scalar, class View>
struct RecordRow {
  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const auto row = list.row(i);
    for (int k = 0; k < row.size(); ++k) {
      if (const Pair<Scalar> pair = row.pair(k); row.in_reach(pair)) record(pair);
    }
  }

  View list;
  Record<Scalar> record;
};

/// From a list's callback, a kernel on its rows, and the search without a list. Returns how many.
template <class Scalar>
std::size_t expect_contract(const std::vector<Scalar>& values, const Cell& cell, double cutoff) {
  const auto expected =
      in_default_mode([&] { return contract_pairs<Scalar>(values, cell, cutoff); });
  const Space exec;
  const auto x = to_view<Scalar**>(values, values.size() / 3, 3);
  const Record<Scalar> record{RowMajor<Pair<Scalar>*>("pairs", expected.size()),
                              RowMajor<int>("count")};
  for (const Backend backend : backends()) {
    NeighborList<Scalar> list({.cutoff = cutoff, .skin = 0.01, .backend = backend});
    list.build(exec, x, {cell});
    list.for_each_pair(exec, x, {cell}, record);
    EXPECT_TRUE(record.take() == expected) << "in the list's callback";
    const auto view = list.view(x);
    Kokkos::parallel_for(list.rows(), RecordRow<Scalar, decltype(view)>{view, record});
    EXPECT_TRUE(record.take() == expected) << "in its rows";
    for_each_pair(exec, x, {cell}, list.options(), record);
    EXPECT_TRUE(record.take() == expected) << "without a list";
  }
  return expected.size();
}

template <class Scalar>
std::vector<Scalar> random_points(int count, double side) {
  return in_default_mode([&] {
    Random random(0);
    std::vector<Scalar> values(3 * count);
    for (Scalar& value : values) value = static_cast<Scalar>(rounded(random.uniform()) * side);
    return values;
  });
}

template <class Scalar>
void expect_contract_at_any_distance(double subnormal, double root_of_subnormal) {
  const Cell cell = Cell::triclinic({1.1, 0, 0}, {0.31, 0.9, 0}, {-0.23, 0.19, 1.3});
  EXPECT_GT(expect_contract(random_points<Scalar>(200, 20), cell, 0.4), 5000U);

  std::vector<Scalar> close = random_points<Scalar>(20, subnormal);
  for (const Scalar value : random_points<Scalar>(20, root_of_subnormal)) close.push_back(value);
  close.insert(close.end(), {1, 1, 1});
  EXPECT_EQ(expect_contract(close, {}, 0.5), 40U * 39);
  EXPECT_EQ(expect_contract(close, {}, 0), 20U * 19);
}

TEST(Callbacks, KeepTheBitsInFloat) {
  expect_contract_at_any_distance<float>(1e-40, 1e-20);
}

TEST(Callbacks, KeepTheBitsInDouble) {
  expect_contract_at_any_distance<double>(1e-315, 1e-157);
}

struct Classify {
  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const float square = detail::square(values(i));
    answers(i) = 4 * detail::is_finite(values(i)) + 2 * detail::is_at_most(square, 4.0F) +
                 detail::is_below(square, 4.0F);
  }

  RowMajor<float*> values;
  RowMajor<int*> answers;
};

TEST(FastMath, AViewOfShapesKeepsTheBits) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(150); ++seed) {
    const shapes::Scene scene = shapes::random_scene(seed);
    const shapes::Answers expected = in_default_mode([&] { return brute_force(scene); });
    for (const Backend backend : backends())
      ASSERT_EQ(first_difference(search(scene, backend, shapes::Way::in_kernels), expected), "")
          << "seed " << seed;
  }
}

TEST(FastMath, KnowsWhatIsNotFinite) {
  // 1, -2, the largest float, the infinities and two NaNs.
  const std::vector<std::uint32_t> bits = {0x3f800000, 0xc0000000, 0x7f7fffff, 0x7f800000,
                                           0xff800000, 0x7fc00000, 0xffc00001};
  const auto words = to_view<std::uint32_t*>(bits, bits.size());
  const RowMajor<float*> values(reinterpret_cast<float*>(words.data()), bits.size());
  const RowMajor<int*> answers("answers", bits.size());
  Kokkos::parallel_for(bits.size(), Classify{values, answers});
  EXPECT_EQ(to_vector(answers), (std::vector{7, 6, 4, 0, 0, 0, 0}));

  NeighborList<float> list({.cutoff = 1});
  const RowMajor<float**> line(values.data() + 5, 2, 1);
  EXPECT_TRUE(fails_with([&] { list.build(Space(), line); }, {"particle 0", "finite"}));
}

TEST(FastMath, EveryHalfKeepsItsValue) {
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    const auto wide = static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
    const auto wide_bits = static_cast<std::uint32_t>(bits_of(wide));
    const std::uint32_t exponent = bits >> 10 & 31;
    const std::uint32_t fraction = bits & 1023;
    if (exponent == 31 && fraction != 0) {
      ASSERT_GT(wide_bits << 1, 0xff000000) << bits;
      ASSERT_GT(std::bit_cast<std::uint16_t>(Half(wide)) & 0x7fff, 0x7c00) << bits;
      continue;
    }
    const float magnitude = std::ldexp(static_cast<float>(fraction + (exponent != 0 ? 1024 : 0)),
                                       static_cast<int>(std::max(exponent, 1U)) - 25);
    const auto expected =
        static_cast<std::uint32_t>(exponent == 31 ? 0x7f800000 : bits_of(magnitude));
    ASSERT_EQ(wide_bits, bits >> 15 << 31 | expected) << bits;
    ASSERT_EQ(std::bit_cast<std::uint16_t>(Half(wide)), bits);
  }
}

int flushing_threads() {
  int count = 0;
  const HostSpace host;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<HostSpace>(host, 0, host.concurrency()).set_chunk_size(1),
      [](int /*thread*/, int& sum) { sum += bits_of(rounded(0x1p-126F) / 2) == 0 ? 1 : 0; }, count);
  return count;
}

TEST(FastMath, TheLibraryKeepsSubnormalsAndTheProgramItsMode) {
  const int flushing = flushing_threads();
  if (flushing == 0) GTEST_SKIP() << "this platform links no flushing in";
  // Twins are 2^-70 apart along y, and each pair of them is far from the others.
  constexpr int count = 4000;
  std::vector<float> values;
  for (int i = 0; i < count; ++i) {
    values.insert(values.end(), {static_cast<float>(i >> 1), i % 2 == 0 ? 0 : 0x1p-70F, 0});
  }
  const auto x = to_view<float**, Kokkos::HostSpace>(values, count, 3);
  const auto nearest = knn(HostSpace(), x, self, 1, {.exclude_self = true});
  for (int i = 0; i < count; ++i) ASSERT_EQ(bits_of(nearest.squared_distances(i, 0)), 1 << 9) << i;
  EXPECT_EQ(flushing_threads(), flushing);

  EXPECT_TRUE(fails_with([&] { static_cast<void>(spatial_order(HostSpace(), x, -1)); }, {"-1"}));
  EXPECT_EQ(flushing_threads(), flushing);
}

}  // namespace
}  // namespace plesio::test
