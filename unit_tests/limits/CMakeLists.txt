if(PLESIO_BUILD_C)
  set(c_tests PLAIN c_test.cpp LIBRARIES Plesio::c)
endif()
plesio_add_tests(plesio_limit_tests KOKKOS allocation_test.cpp failing_allocations.cpp size_test.cpp
                 ${c_tests})

# Built as the boldest user would, with none of Plesio's own flags: the compiler is free to fuse and
# reorder, and the program flushes subnormal numbers.
add_executable(plesio_fusion_tests fusion_test.cpp ../shapes/harness/runner.cpp)
target_link_libraries(plesio_fusion_tests PRIVATE plesio_test_main plesio_shape_scenes)
target_compile_options(plesio_fusion_tests PRIVATE -ffast-math)
target_link_options(plesio_fusion_tests PRIVATE -ffast-math)
if(NOT Kokkos_ENABLE_CUDA)
  target_compile_options(plesio_fusion_tests PRIVATE -O3 -ffp-contract=fast)
  if(NOT CMAKE_CROSSCOMPILING)
    target_compile_options(plesio_fusion_tests PRIVATE -march=native)
  endif()
elseif(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  target_compile_options(plesio_fusion_tests PRIVATE --use_fast_math)
endif()
add_test(NAME plesio_fusion_tests COMMAND plesio_fusion_tests)
