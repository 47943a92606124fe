add_library(plesio_point_cases OBJECT cases.cpp)
plesio_configure(plesio_point_cases)
target_link_libraries(plesio_point_cases PRIVATE plesio_harness)

plesio_add_benchmark(plesio_point_benchmarks main.cpp)
target_link_libraries(plesio_point_benchmarks PRIVATE plesio_point_cases plesio_harness
                                                      Plesio::plesio)

find_path(PLESIO_NANOFLANN_INCLUDE_DIR nanoflann.hpp)
if(PLESIO_NANOFLANN_INCLUDE_DIR AND NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(plesio_point_benchmarks PRIVATE nanoflann_peer.cpp)
  target_include_directories(plesio_point_benchmarks SYSTEM PRIVATE ${PLESIO_NANOFLANN_INCLUDE_DIR})
  target_compile_definitions(plesio_point_benchmarks PRIVATE PLESIO_HAVE_NANOFLANN)
endif()
