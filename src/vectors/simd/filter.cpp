#include "vectors/simd/filter.hpp"

#define PLESIO_FURTHER_TARGETS HWY_SSE4
#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vectors/simd/filter.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::vectors::HWY_NAMESPACE {

using namespace detail::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)

/// The products of `Rows` rows with `Vectors` vectors of queries fill most of the registers.
template <int Vectors, int Rows>
class Strips {
  static constexpr Tag<float> d{};
  static constexpr int n = width<float>;
  static constexpr int strip = Vectors * n;

 public:
  explicit Strips(const PanelFilter& filter) : filter_(filter) {}

  void run() const {
    constexpr int64_t cached_floats = 1 << 15;
    const int64_t cached_rows =
        divide_up(cached_floats, Rows * larger<int64_t>(filter_.depth, 1)) * Rows;
    transpose_queries();
    for (int64_t begin = 0; begin < filter_.row_count; begin += cached_rows) {
      const int64_t end = smaller(begin + cached_rows, filter_.row_count);
      for (int query = 0; query < filter_.query_count; query += strip) {
        for (int64_t row = begin; row < end; row += Rows) multiply(query, row);
      }
    }
  }

 private:
  /// Into [strip][dimension][query of the strip].
  void transpose_queries() const {
    const int64_t depth = filter_.depth;
    for (int query = 0; query < divide_up(filter_.query_count, strip) * strip; ++query) {
      const float* from = filter_.queries + smaller(query, filter_.query_count - 1) * depth;
      float* to = filter_.panel + (query - query % strip) * depth + query % strip;
      for (int64_t c = 0; c < depth; ++c) to[c * strip] = from[c];
    }
  }

  HWY_INLINE void multiply(int first_query, int64_t first_row) const {
    const int64_t depth = filter_.depth;
    const float* rows[Rows];
    float biases[Rows];
    Vector<float> sums[Rows][Vectors];
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      const int64_t row = smaller(first_row + r, filter_.row_count - 1);
      rows[r] = filter_.rows + row * depth;
      biases[r] = filter_.upper_biases[row];
      for (Vector<float>& sum : sums[r]) sum = hn::Zero(d);
    }

    const float* column = filter_.panel + first_query * depth;
    for (int64_t c = 0; c < depth; ++c, column += strip) {
      Vector<float> queries[Vectors];
      for (int v = 0; v < Vectors; ++v) queries[v] = hn::LoadU(d, column + v * n);
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        const Vector<float> value = hn::Set(d, rows[r][c]);
        for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(value, queries[v], sums[r][v]);
      }
    }

    uint64_t passing = 0;
    alignas(64) float reached[Rows][strip];
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      Vector<float> most = hn::Set(d, -infinity<float>);
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        const Vector<float> reach = hn::Add(sums[r][v], hn::Set(d, biases[r]));
        hn::Store(reach, d, reached[r] + v * n);
        most = hn::Max(most, reach);
      }
      const Vector<float> threshold = hn::LoadU(d, filter_.thresholds + first_query + v * n);
      passing |= uint64_t{bits_of<float>(hn::Gt(most, threshold))} << v * n;
    }
    for (; passing != 0; passing &= passing - 1) {
      visit(first_query, __builtin_ctzll(passing), first_row, reached);
    }
  }

  /// The best goes first, since it may raise the threshold above the others.
  HWY_NOINLINE void visit(int first_query, int lane, int64_t first_row,
                          float (&reached)[Rows][strip]) const {
    float& threshold = filter_.thresholds[first_query + lane];
    const int64_t count = smaller<int64_t>(Rows, filter_.row_count - first_row);
    while (true) {
      int best = 0;
      for (int r = 1; r < count; ++r) best = reached[r][lane] > reached[best][lane] ? r : best;
      if (!(reached[best][lane] > threshold)) return;
      reached[best][lane] = -infinity<float>;
      threshold = filter_.visit(first_query + lane, first_row + best);
    }
  }

  const PanelFilter& filter_;
};

void filter_panel(const PanelFilter& filter) {
  constexpr bool has_32_registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;
  if (filter.query_count <= width<float>) return Strips<1, 8>(filter).run();
  if constexpr (has_32_registers) {
    if (filter.query_count > 2 * width<float>) return Strips<4, 6>(filter).run();
  }
  Strips<2, 6>(filter).run();
}

}  // namespace plesio::detail::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::vectors {

HWY_EXPORT(filter_panel);

void filter_by_simd(const PanelFilter& filter) {
  HWY_DYNAMIC_DISPATCH(filter_panel)(filter);
}

}  // namespace plesio::detail::vectors
#endif
