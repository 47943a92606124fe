target_sources(plesio_plain PRIVATE sampling/tuning.cpp simd/images.cpp simd/matches.cpp
                                    simd/one_query.cpp simd/tree.cpp simd/wide.cpp workers.cpp)
target_sources(plesio PRIVATE portable/brute_force.cpp portable/images.cpp portable/matches.cpp
                              portable/tree.cpp portable/wide.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/images.cu cuda/kernels.cu cuda/matches.cu
                                       cuda/packets_other_norms.cu cuda/scan_warps.cu cuda/wide.cu)
endif()

# Each size of packets is a file of its own, so that they compile side by side.
function(plesio_add_packets name launcher)
  foreach(k ${ARGN})
    if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
      set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}_${k}.cpp)
      file(CONFIGURE OUTPUT ${file} CONTENT
           "#define PLESIO_PACKETS ${launcher}<${k}>\n#include \"tree/portable/packets.cpp\"\n")
      target_sources(plesio PRIVATE ${file})
    endif()
    if(PLESIO_ENABLE_NATIVE)
      target_sources(plesio_native PRIVATE cuda/${name}_${k}.cu)
    endif()
  endforeach()
endfunction()
plesio_add_packets(packets search_in_registers 1 8 16 32 48 64)
plesio_add_packets(norm_packets search_under_other_norm 16)
plesio_add_packets(wide_packets search_wide_in_registers 8 16 32 64)
