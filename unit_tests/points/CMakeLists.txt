find_package(Threads REQUIRED)

plesio_add_tests(
  plesio_point_tests
  PLAIN harness/check.cpp
        harness/clouds.cpp
        harness/paths.cpp
        harness/problem.cpp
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
  LIBRARIES plesio_io Threads::Threads)
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(plesio_point_tests PRIVATE harness/lockstep.cpp)
  target_compile_definitions(plesio_point_tests PRIVATE PLESIO_TESTS_LOCKSTEP)
  set_source_files_properties(harness/lockstep.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
plesio_test_each_cpu_path(plesio_point_tests)
