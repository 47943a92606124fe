target_sources(plesio_plain PRIVATE flat_checks.cpp flat_store.cpp gemv.cpp scale.cpp search.cpp simd/filter.cpp
                                    uploader.cpp)
target_sources(plesio PRIVATE portable/blas.cpp portable/flat.cpp portable/search.cpp)

if(PLESIO_ENABLE_KOKKOS_KERNELS)
  if(NOT TARGET Kokkos::kokkoskernels)
    message(FATAL_ERROR "Kokkos Kernels is not installed beside Kokkos. Set KokkosKernels_ROOT, "
                        "or PLESIO_ENABLE_KOKKOS_KERNELS=OFF.")
  endif()
  target_link_libraries(plesio PRIVATE Kokkos::kokkoskernels)
  set_property(SOURCE portable/blas.cpp TARGET_DIRECTORY plesio APPEND
               PROPERTY COMPILE_DEFINITIONS PLESIO_ENABLE_KOKKOS_KERNELS)
endif()

if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/copy_stream.cu cuda/filter.cu cuda/flat.cu cuda/gemv.cu
                                       cuda/search.cu cuda/select.cu)
endif()
