add_library(plesio_cluster_studies STATIC harness/brute_force.cpp harness/excess_of_mass.cpp
                                          harness/study.cpp)
plesio_configure(plesio_cluster_studies)
target_include_directories(plesio_cluster_studies PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)
target_link_libraries(plesio_cluster_studies PUBLIC plesio_point_clouds)

plesio_add_tests(
  plesio_cluster_tests
  PLAIN cases_test.cpp random_test.cpp
  KOKKOS harness/runner.cpp calls_test.cpp errors_test.cpp
  LIBRARIES plesio_cluster_studies)
plesio_test_each_cpu_path(plesio_cluster_tests)
