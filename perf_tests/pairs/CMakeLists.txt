plesio_add_benchmark(plesio_pair_benchmarks main.cpp)
target_link_libraries(plesio_pair_benchmarks PRIVATE plesio_harness Plesio::plesio)

# `pip install vesin` brings the header and the library: name the package's folder as vesin_ROOT.
find_path(PLESIO_VESIN_INCLUDE_DIR vesin.h HINTS ${vesin_ROOT}/include)
find_library(PLESIO_VESIN_LIBRARY vesin HINTS ${vesin_ROOT}/lib)
if(PLESIO_VESIN_INCLUDE_DIR AND PLESIO_VESIN_LIBRARY AND NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(plesio_pair_benchmarks PRIVATE vesin_peer.cpp)
  target_include_directories(plesio_pair_benchmarks SYSTEM PRIVATE ${PLESIO_VESIN_INCLUDE_DIR})
  target_link_libraries(plesio_pair_benchmarks PRIVATE ${PLESIO_VESIN_LIBRARY})
  target_compile_definitions(plesio_pair_benchmarks PRIVATE PLESIO_HAVE_VESIN)
endif()
