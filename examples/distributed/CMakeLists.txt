plesio_add_example(mpi_transfer transfer/main.cpp LIBRARY Plesio::distributed RANKS 3)
plesio_add_example(mpi_mesh_transfer mesh_transfer.cpp LIBRARY Plesio::distributed RANKS 3)
plesio_add_example(mpi_lennard_jones lennard_jones.cpp LIBRARY Plesio::distributed RANKS 2)
target_link_libraries(example_mpi_lennard_jones PRIVATE example_configuration)

foreach(ranks RANGE 1 4)
  plesio_test_nist_example(example.mpi_nist.${ranks} example_mpi_lennard_jones ${ranks})
endforeach()
