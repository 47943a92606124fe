// The contract's arithmetic, for host and device code, whatever the flags it is compiled with.
#pragma once

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define PLESIO_INLINE __host__ __device__ __forceinline__
#elif defined(__CUDACC__) || defined(__HIPCC__)
#define PLESIO_INLINE __host__ __device__ inline
#else
#define PLESIO_INLINE inline
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PLESIO_DEVICE_PASS
#endif

namespace plesio::detail {

/// a * b, rounded: no compiler may fuse it with a later addition.
template <class Scalar>
PLESIO_INLINE Scalar product(Scalar a, Scalar b) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Scalar) == sizeof(float)) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#elif defined(PLESIO_CONTRACTION_OFF)
  // The library's own files are compiled with -ffp-contract=off, which leaves loops vectorizable.
  return a * b;
#elif defined(__x86_64__) && !defined(PLESIO_DEVICE_PASS)
  Scalar result = a * b;
  asm("" : "+x"(result));
  return result;
#else
  const volatile Scalar result = a * b;
  return result;
#endif
}

template <class Scalar>
PLESIO_INLINE Scalar square(Scalar a) {
  return product(a, a);
}

template <class Scalar>
PLESIO_INLINE Scalar squared_norm(Scalar dx, Scalar dy, Scalar dz) {
  return (square(dx) + square(dy)) + square(dz);
}

}  // namespace plesio::detail
