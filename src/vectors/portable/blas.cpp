#include "vectors/portable/blas.hpp"

#include <mutex>

#if defined(PLESIO_ENABLE_KOKKOS_KERNELS)
#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>
#endif

#include "vectors/gemv.hpp"
#include "vectors/portable/support.hpp"

namespace plesio::detail::vectors {
namespace {

/// Keeps one block of c in registers. Without a BLAS behind it, Kokkos Kernels's own GEMM is slower
/// than measuring every pair.
struct MultiplyBlocks {
  static constexpr int height = product_block_rows;
  static constexpr int width = 4;

  PLESIO_INLINE static int64_t items_across(const MatrixProduct& p) {
    return divide_up(p.columns, width);
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    multiply_block(item / items_across(p) * height, item % items_across(p) * width);
  }

  PLESIO_INLINE void multiply_block(int64_t row, int64_t column) const {
    const float* a[height];
    for (int i = 0; i < height; ++i) a[i] = p.a + smaller(row + i, p.rows - 1) * p.depth;
    float sums[height][width] = {};
    for (int64_t c = 0; c < p.depth; ++c) {
      const float* b = p.b + c * p.stride + column;
      add_multiple(sums[0], a[0][c], b);
      add_multiple(sums[1], a[1][c], b);
      add_multiple(sums[2], a[2][c], b);
      add_multiple(sums[3], a[3][c], b);
    }
    for (int i = 0; i < height; ++i) {
      if (row + i >= p.rows) break;
      for (int j = 0; j < width; ++j) p.c[(row + i) * p.stride + column + j] = sums[i][j];
    }
  }

  PLESIO_INLINE static void add_multiple(float* sums, float factor, const float* values) {
    for (int j = 0; j < width; ++j) sums[j] += factor * values[j];
  }

  MatrixProduct p;
};

/// A sum's error grows with its terms, so a row is summed in stretches, and those in double.
constexpr int64_t stretch = 4096;

template <class Value>
struct MultiplyRow {
  PLESIO_INLINE void operator()(const OneLane& lanes, int64_t row) const {
    double sum = 0;
    for (int64_t first = 0; first < g.columns; first += stretch) sum += sum_from(lanes, row, first);
    g.finish(row, static_cast<Widened<Value>>(sum));
  }

  PLESIO_INLINE Widened<Value> sum_from(const OneLane& lanes, int64_t row, int64_t first) const {
    const Value* a = g.a + row * g.row_stride + first * g.column_stride;
    const Value* x = g.x + first * g.x_stride;
    const int64_t count = smaller(+stretch, g.columns - first);
    const auto term = [&](int64_t c) { return widen(a[c]) * widen(x[c]); };
    const auto strided_term = [&](int64_t c) {
      return widen(a[c * g.column_stride]) * widen(x[c * g.x_stride]);
    };
    const bool contiguous = g.column_stride == 1 && g.x_stride == 1;
    return contiguous ? lanes.sum(count, term) : lanes.sum(count, strided_term);
  }

  Gemv<Value> g;
};

/// For a host and a column-major matrix: its vector lanes run across some rows.
template <class Value>
struct MultiplyColumns {
  static constexpr int height = 256;

  static bool suits(const Gemv<Value>& g) {
    return g.row_stride == 1 && g.column_stride != 1 && g.rows >= 16;
  }

  PLESIO_INLINE void operator()(int64_t block) const {
    const int64_t first = block * height;
    const int64_t count = smaller<int64_t>(height, g.rows - first);
    double totals[height] = {};
    for (int64_t start = 0; start < g.columns; start += stretch) {
      Widened<Value> parts[height];
      const auto columns = static_cast<int32_t>(smaller(+stretch, g.columns - start));
      sum_in_order(columns, parts, [&](int64_t c, Widened<Value>* sums) {
        const Value* a = g.a + (start + c) * g.column_stride + first;
        const Widened<Value> x = widen(g.x[(start + c) * g.x_stride]);
        for (int64_t i = 0; i < count; ++i) sums[i] += widen(a[i]) * x;
      });
      for (int64_t i = 0; i < count; ++i) totals[i] += parts[i];
    }
    for (int64_t i = 0; i < count; ++i) g.finish(first + i, static_cast<Widened<Value>>(totals[i]));
  }

  Gemv<Value> g;
};

#if defined(PLESIO_ENABLE_KOKKOS_KERNELS)

#if defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS) || defined(KOKKOSKERNELS_ENABLE_TPL_ROCBLAS)
[[maybe_unused]] constexpr bool has_device_blas = true;
#else
[[maybe_unused]] constexpr bool has_device_blas = false;
#endif

// Older versions run only on the default instance, which on a device is the wrong stream.
#if KOKKOS_VERSION < 40200
template <class Space>
constexpr bool reaches_instance = is_host_space<Space>;
#define PLESIO_BLAS_CALL(name, exec, ...) (fence(exec), KokkosBlas::name(__VA_ARGS__))
#else
template <class Space>
constexpr bool reaches_instance = true;
#define PLESIO_BLAS_CALL(name, exec, ...) KokkosBlas::name(exec, __VA_ARGS__)
#endif

/// On a device, all streams share Kokkos Kernels's one vendor handle.
template <class Space>
std::unique_lock<std::mutex> lock_blas() {
  static std::mutex handle;
  return is_host_space<Space> ? lock_host_scratch() : std::unique_lock(handle);
}

template <class Space, class Data, class Layout>
using Unmanaged = Kokkos::View<Data, Layout, Kokkos::Device<Space, typename Space::memory_space>,
                               Kokkos::MemoryUnmanaged>;

/// A matrix whose rows (LayoutRight) or columns (LayoutLeft) lie `stride` apart.
template <class Space, class Layout, class T>
Unmanaged<Space, T**, Layout> matrix_view(T* data, int64_t rows, int64_t columns, int64_t stride) {
  using Matrix = Unmanaged<Space, T**, Layout>;
  using Range = Kokkos::pair<int64_t, int64_t>;
  if constexpr (std::is_same_v<Layout, Kokkos::LayoutRight>) {
    return Kokkos::subview(Matrix(data, rows, stride), Kokkos::ALL(), Range(0, columns));
  } else {
    return Kokkos::subview(Matrix(data, stride, columns), Range(0, rows), Kokkos::ALL());
  }
}

template <class Layout, class Space, class Value>
void call_gemv(const Space& exec, const Gemv<Value>& g, int64_t stride) {
  const auto lock = lock_blas<Space>();
  PLESIO_BLAS_CALL(gemv, exec, "N", g.alpha,
                   (matrix_view<Space, Layout>(g.a, g.rows, g.columns, stride)),
                   (Unmanaged<Space, const Value*, Layout>(g.x, g.columns)), g.beta,
                   (Unmanaged<Space, Value*, Layout>(g.y, g.rows)));
}

#endif

/// Kokkos Kernels takes float and double in the shapes that a BLAS takes.
template <class Space, class Value>
bool try_kokkos_kernels([[maybe_unused]] const Space& exec, [[maybe_unused]] const Gemv<Value>& g) {
#if defined(PLESIO_ENABLE_KOKKOS_KERNELS)
  if constexpr (reaches_instance<Space> && !std::is_same_v<Value, Half>) {
    const int64_t widest = larger(larger(g.rows, g.columns), larger(g.row_stride, g.column_stride));
    if (g.x_stride != 1 || g.y_stride != 1 || g.columns == 0 || widest > largest<int32_t>) {
      return false;
    }
    // On a host, it may sum a whole row in one float.
    if (is_host_space<Space> && std::is_same_v<Value, float> && g.columns > stretch) return false;
    if (g.column_stride == 1 && g.row_stride >= g.columns) {
      call_gemv<Kokkos::LayoutRight>(exec, g, g.row_stride);
      return true;
    }
    if (g.row_stride == 1 && g.column_stride >= g.rows) {
      call_gemv<Kokkos::LayoutLeft>(exec, g, g.column_stride);
      return true;
    }
  }
#endif
  return false;
}

}  // namespace

template <class Space>
void multiply(const PortableDevice<Space>& device, const MatrixProduct& product) {
#if defined(PLESIO_ENABLE_KOKKOS_KERNELS)
  if constexpr (reaches_instance<Space> && has_device_blas) {
    // Column-major, the layout that every version hands to its BLAS: cᵀ = bᵀ * aᵀ.
    const auto transposed = [](auto* data, int64_t rows, int64_t columns, int64_t stride) {
      return matrix_view<Space, Kokkos::LayoutLeft>(data, columns, rows, stride);
    };
    const auto [a, b, c, rows, columns, depth, stride] = product;
    const auto lock = lock_blas<Space>();
    PLESIO_BLAS_CALL(gemm, device.exec(), "N", "N", 1.0F, transposed(b, depth, columns, stride),
                     transposed(a, rows, depth, depth), 0.0F, transposed(c, rows, columns, stride));
    return;
  }
#endif
  using Blocks = MultiplyBlocks;
  device.for_each("plesio::multiply",
                  divide_up(product.rows, Blocks::height) * Blocks::items_across(product),
                  Blocks{product});
}

template <class Space>
void gemv(const PortableDevice<Space>& device, const GemvCall& call) {
  with_values(call, [&](const auto& g) {
    using Value = typename std::decay_t<decltype(g)>::Value;
    if (device.uses_kokkos_threads() && try_kokkos_kernels(device.exec(), g)) return;
    if constexpr (is_host_space<Space>) {
      using Step = MultiplyColumns<Value>;
      if (Step::suits(g)) {
        return device.for_each_vectorized(
            "plesio::gemv", divide_up(g.rows, Step::height), Step{g},
            Load{.nanoseconds = static_cast<double>(g.rows * g.columns) / 8});
      }
    }
    for_each_row(device, "plesio::gemv", g.rows, MultiplyRow<Value>{g});
  });
}

#define PLESIO_INSTANTIATE(Space) template void gemv(const PortableDevice<Space>&, const GemvCall&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

#define PLESIO_INSTANTIATE_ON_GPU(Space) \
  template void multiply(const PortableDevice<Space>&, const MatrixProduct&);
PLESIO_DEVICE_SPACE(PLESIO_INSTANTIATE_ON_GPU)

}  // namespace plesio::detail::vectors
