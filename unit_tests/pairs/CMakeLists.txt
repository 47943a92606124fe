plesio_add_tests(
  plesio_pair_tests
  PLAIN harness/check.cpp
        harness/reference.cpp
        harness/scene.cpp
        cases_test.cpp
        errors_test.cpp
        features_test.cpp
        nist_test.cpp
        random_test.cpp
        skin_test.cpp
        uneven_test.cpp
        writer_test.cpp
  KOKKOS harness/runner.cpp edges_test.cpp views_test.cpp
  LIBRARIES plesio_io)
plesio_test_each_cpu_path(plesio_pair_tests)
