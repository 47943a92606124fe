find_package(benchmark REQUIRED)

# Does not link Kokkos, which keeps Google Benchmark's header away from nvcc.
add_library(plesio_harness STATIC harness.cpp table_reporter.cpp)
plesio_configure(plesio_harness)
target_include_directories(plesio_harness PUBLIC ${PROJECT_SOURCE_DIR}/perf_tests)
target_link_libraries(plesio_harness PRIVATE benchmark::benchmark)
