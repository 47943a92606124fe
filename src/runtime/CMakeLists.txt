target_sources(plesio_plain PRIVATE arrays.cpp cell.cpp device.cpp faults.cpp host_steps.cpp options.cpp
                                    scratch.cpp simd/instruction_sets.cpp threads.cpp)
target_sources(plesio PRIVATE portable/device.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/current_gpu.cu cuda/device.cu)
  target_link_libraries(plesio PRIVATE ${CMAKE_DL_LIBS})
endif()

find_package(hwy 1.0.3 CONFIG QUIET)
if(NOT hwy_FOUND)
  message(FATAL_ERROR "Plesio needs Highway 1.0.3 or later (Debian: libhwy-dev). "
                      "Install it, or name its prefix in hwy_ROOT.")
endif()
target_link_libraries(plesio_plain PRIVATE hwy::hwy)
target_link_libraries(plesio PRIVATE hwy::hwy)

# The library itself runs on the caller's execution space, and needs no OpenMP.
if(PLESIO_BUILD_PYTHON OR PLESIO_BUILD_TOOL OR PLESIO_BUILD_TESTS OR PLESIO_BUILD_PERF_TESTS)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    message(FATAL_ERROR "The program, the Python package and the tests need OpenMP, which comes "
                        "with g++. For Clang, install it (Debian: libomp-dev).")
  endif()
  add_library(plesio_openmp STATIC openmp_threads.cpp)
  plesio_configure(plesio_openmp)
  target_link_libraries(plesio_openmp PRIVATE OpenMP::OpenMP_CXX $<LINK_ONLY:plesio>)
endif()
