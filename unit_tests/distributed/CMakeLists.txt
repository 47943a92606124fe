plesio_add_test_program(
  plesio_distributed_tests
  PLAIN ../points/harness/reference.cpp
        harness/partition.cpp
        harness/world.cpp
        halo_test.cpp
        halo_radii_test.cpp
        search_test.cpp
        shards_test.cpp
  KOKKOS harness/runner.cpp clusters_test.cpp shapes_test.cpp views_test.cpp
  LIBRARIES MPI::MPI_CXX plesio_cluster_studies plesio_shape_scenes)
target_link_libraries(plesio_distributed_tests PRIVATE Plesio::distributed)

foreach(ranks RANGE 1 4)
  plesio_add_mpi_test(plesio_distributed_tests.${ranks} ${ranks} plesio_distributed_tests
                      --gtest_brief=1)
endforeach()
