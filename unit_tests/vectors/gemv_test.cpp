#include <plesio/gemv.hpp>

#include <cmath>

#include "reference.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

struct Shape {
  int rows;
  int columns;
  bool column_major;
  int padding;  // After each row or column.
  int shift;    // Of A's and x's first element from an aligned address.
  int spacing;  // Of the elements of x and y, and of those in a row or column.

  int line() const { return (column_major ? rows : columns) * spacing + padding; }
  int row_stride() const { return column_major ? spacing : line(); }
  int column_stride() const { return column_major ? line() : spacing; }
};

template <class T>
double number(T value) {
  return static_cast<std::conditional_t<std::is_same_v<T, Half>, float, T>>(value);
}

template <class T>
using Strided = Kokkos::View<T, Kokkos::LayoutStride, Memory>;

/// Small integers keep every sum exact in any order; all that must not be read is NaN.
template <class T>
void expect_exact(const Shape& s, double alpha, double beta, const GemvOptions& options) {
  Random random(s.rows + s.columns);
  const T poison(not_a_float);
  const auto draw = [&] {
    return alpha == 0 ? poison : T(static_cast<float>(random.below(7) - 3));
  };
  std::vector<T> a(s.shift + s.line() * (s.column_major ? s.columns : s.rows), poison);
  std::vector<T> x(s.shift + s.columns * s.spacing, poison);
  std::vector<T> y(s.rows * s.spacing + 1, T(5.F));
  std::vector<double> expected(y.size(), 5);
  for (int c = 0; c < s.columns; ++c) x[s.shift + c * s.spacing] = draw();
  for (int r = 0; r < s.rows; ++r) {
    double sum = 0;
    for (int c = 0; c < s.columns && alpha != 0; ++c) {
      const T value = a[s.shift + r * s.row_stride() + c * s.column_stride()] = draw();
      sum += number(value) * number(x[s.shift + c * s.spacing]);
    }
    if (beta == 0) y[r * s.spacing] = poison;
    expected[r * s.spacing] = number(T(static_cast<float>(alpha * sum + beta * 5)));
  }

  const auto a_memory = to_view<T*>(a, a.size());
  const auto x_memory = to_view<T*>(x, x.size());
  const auto y_memory = to_view<T*>(y, y.size());
  using Kokkos::LayoutStride;
  gemv(Space(), alpha,
       Strided<const T**>(a_memory.data() + s.shift,
                          LayoutStride(s.rows, s.row_stride(), s.columns, s.column_stride())),
       Strided<const T*>(x_memory.data() + s.shift, LayoutStride(s.columns, s.spacing)), beta,
       Strided<T*>(y_memory.data(), LayoutStride(s.rows, s.spacing)), options);
  y = to_vector(y_memory);
  for (std::size_t i = 0; i < y.size(); ++i) {
    ASSERT_EQ(number(y[i]), expected[i])
        << s.rows << " x " << s.columns << (s.column_major ? " by columns" : " by rows")
        << ", padding " << s.padding << ", shift " << s.shift << ", spacing " << s.spacing << ", "
        << sizeof(T) << " bytes, " << to_string(options.backend) << ", element " << i;
  }
}

void expect_exact_in_each_type(const Shape& s, double alpha, double beta,
                               const GemvOptions& options) {
  expect_exact<float>(s, alpha, beta, options);
  expect_exact<double>(s, alpha, beta, options);
  expect_exact<Half>(s, alpha, beta, options);
}

TEST(Gemv, TakesAnyShapeLayoutAndAlignment) {
  Random random(1);
  for (int i = 0; i < 150; ++i) {
    const int longer = random.pick({0, 1, 3, 4, 31, 64, 257, 1024, 2050, 9001});
    const int shorter = random.pick({0, 1, 2, 5, 12, 37});
    const bool tall = random.one_in(2);
    Shape shape{tall ? longer : shorter, tall ? shorter : longer,  random.one_in(2), 0,
                random.pick({0, 0, 1}),  random.pick({1, 1, 1, 2})};
    shape.padding = random.pick({0, 1, 4 - shape.line() % 4});
    const double alpha = random.pick({1.0, 1.0, -0.5, 0.0});
    const double beta = random.pick({0.0, 1.0, -2.0});
    for (const Backend backend : backends()) {
      expect_exact_in_each_type(shape, alpha, beta, {.backend = backend});
    }
  }
}

TEST(Gemv, HasTwoNativeKernels) {
  if (backends().back() != Backend::native) GTEST_SKIP() << "needs the native back end";
  for (const GemvKernel kernel : {GemvKernel::scalar, GemvKernel::four_wide}) {
    for (const bool column_major : {false, true}) {
      expect_exact_in_each_type({603, 1031, column_major, 1, 0, 1}, 2, 1, {.kernel = kernel});
    }
  }
  const auto misaligned = [] {
    expect_exact<float>({8, 8, false, 0, 1, 1}, 1, 0, {.kernel = GemvKernel::four_wide});
  };
  EXPECT_TRUE(fails_with(misaligned, {"four_wide", "multiples of 16 bytes"}));
}

TEST(Gemv, SeesTheResultOfTheCallBefore) {
  constexpr int size = 512;
  const auto next = [](int r, int c) { return c == (r + 1) % size ? 1 : 0; };
  const auto rotate = to_view<float**>(Vectors::of(size, size, next).values, size, size);
  const std::vector<float> start = Vectors::of(1, size, [](int, int c) { return c; }).values;
  auto x = to_view<float*>(start, size);
  auto y = to_view<float*>(start, size);
  for (int i = 0; i < 100; ++i) {
    gemv(Space(), 1, rotate, x, 0, y);
    std::swap(x, y);
  }
  EXPECT_EQ(to_vector(x), Vectors::of(1, size, [](int, int c) { return (c + 100) % size; }).values);
}

TEST(Gemv, LongRowsStayAccurate) {
  constexpr int columns = 1'000'000;
  const auto expect_accurate = [](const auto& a) {
    const RowMajor<float*> x("x", columns);
    const RowMajor<float*> y("y", a.extent(0));
    Kokkos::deep_copy(a, 0.1F);
    Kokkos::deep_copy(x, 1.0F);
    gemv(Space(), 1, a, x, 0, y);
    for (const float sum : to_vector(y)) EXPECT_NEAR(sum, 1e5, 1);
  };
  expect_accurate(RowMajor<float**>("a", 2, columns));
  for (const int rows : {2, 16})
    expect_accurate(Kokkos::View<float**, Kokkos::LayoutLeft, Memory>("a", rows, columns));
}

TEST(Gemv, RefusesBadArguments) {
  const RowMajor<float**> a("a", 3, 3);
  const RowMajor<float*> two("two", 2);
  const RowMajor<float*> three("three", 3);
  const RowMajor<float*> result("result", 3);
  EXPECT_TRUE(fails_with([&] { gemv(Space(), 1, a, two, 0, three); },
                         {"plesio::gemv", "A is 3 x 3, x is 2 and y is 3"}));
  EXPECT_TRUE(fails_with([&] { gemv(Space(), 1, a, three, 0, three); }, {"same memory as x"}));
  const GemvOptions impossible{Backend::portable, GemvKernel::scalar};
  EXPECT_TRUE(fails_with([&] { gemv(Space(), 1, a, three, 0, result, impossible); }, {"native"}));
}

}  // namespace
}  // namespace plesio::test
