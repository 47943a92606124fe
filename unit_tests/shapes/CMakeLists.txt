plesio_add_tests(
  plesio_shape_tests
  PLAIN harness/brute_force.cpp harness/scene.cpp determinant_test.cpp random_test.cpp
  KOKKOS harness/runner.cpp cases_test.cpp enclosure_test.cpp errors_test.cpp reuse_test.cpp)
plesio_test_each_cpu_path(plesio_shape_tests)
