plesio_add_tests(
  plesio_point_tests
  PLAIN harness/check.cpp
        harness/clouds.cpp
        harness/paths.cpp
        harness/problem.cpp
        harness/reference.cpp
        random_test.cpp
        smoke_test.cpp
  KOKKOS harness/runner.cpp
  LIBRARIES plesio_io)
