target_sources(plesio_plain PRIVATE sampling/tuning.cpp simd/images.cpp simd/matches.cpp
                                    simd/tree.cpp workers.cpp)
target_sources(plesio PRIVATE portable/brute_force.cpp portable/images.cpp portable/matches.cpp
                              portable/tree.cpp)
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  foreach(k 1 8 16 32 64)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/packets_${k}.cpp)
    file(CONFIGURE OUTPUT ${file} CONTENT "#define PLESIO_K ${k}\n#include \"tree/portable/packets.cpp\"\n")
    target_sources(plesio PRIVATE ${file})
  endforeach()
endif()
if(PLESIO_ENABLE_NATIVE)
  target_sources(
    plesio_native PRIVATE cuda/images.cu cuda/kernels.cu cuda/matches.cu cuda/packets_1.cu
                          cuda/packets_8.cu cuda/packets_16.cu cuda/packets_32.cu cuda/packets_64.cu
                          cuda/packets_other_norms.cu cuda/scan_warps.cu)
endif()
