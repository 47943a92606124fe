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
  # Hopper's warpgroup products exist only in 90a, whose code runs on nothing else.
  get_target_property(architectures plesio_native CUDA_ARCHITECTURES)
  list(TRANSFORM architectures REPLACE "^90$" "90a-real;90-virtual")
  list(TRANSFORM architectures REPLACE "^90-real$" "90a-real")
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set_target_properties(plesio_native PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  endif()
endif()
