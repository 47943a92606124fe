find_package(Threads REQUIRED)

add_library(plesio_point_clouds STATIC harness/clouds.cpp harness/problem.cpp)
plesio_configure(plesio_point_clouds)
target_include_directories(plesio_point_clouds PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)

plesio_add_tests(
  plesio_point_tests
  PLAIN harness/check.cpp
        harness/paths.cpp
        harness/reference.cpp
        batch_test.cpp
        cases_test.cpp
        faults_test.cpp
        geometry_test.cpp
        norms_test.cpp
        options_test.cpp
        padding_test.cpp
        periodic_test.cpp
        plan_test.cpp
        random_test.cpp
        sampling_test.cpp
        scans_test.cpp
        shapes_test.cpp
        smoke_test.cpp
        wide_test.cpp
  KOKKOS harness/runner.cpp errors_test.cpp filler_test.cpp matches_test.cpp reuse_test.cpp sampling_views_test.cpp
         streams_test.cpp views_test.cpp
  LIBRARIES plesio_io plesio_point_clouds Threads::Threads)
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(plesio_point_tests PRIVATE harness/lockstep.cpp)
  target_compile_definitions(plesio_point_tests PRIVATE PLESIO_TESTS_LOCKSTEP)
  set_source_files_properties(harness/lockstep.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
plesio_test_each_cpu_path(plesio_point_tests)
