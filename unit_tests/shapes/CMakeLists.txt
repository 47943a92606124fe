add_library(plesio_shape_scenes STATIC harness/brute_force.cpp harness/scene.cpp)
plesio_configure(plesio_shape_scenes)
target_include_directories(plesio_shape_scenes PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)

plesio_add_tests(
  plesio_shape_tests
  PLAIN determinant_test.cpp random_test.cpp
  KOKKOS harness/runner.cpp cases_test.cpp enclosure_test.cpp errors_test.cpp reuse_test.cpp
  LIBRARIES plesio_shape_scenes)
plesio_test_each_cpu_path(plesio_shape_tests)
