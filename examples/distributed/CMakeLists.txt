add_executable(example_mpi_lennard_jones lennard_jones.cpp)
target_link_libraries(example_mpi_lennard_jones PRIVATE Plesio::distributed example_configuration)
add_executable(example_mpi_transfer transfer/main.cpp)
target_link_libraries(example_mpi_transfer PRIVATE Plesio::distributed)
add_executable(example_mpi_mesh_transfer mesh_transfer.cpp)
target_link_libraries(example_mpi_mesh_transfer PRIVATE Plesio::distributed)
set_target_properties(
  example_mpi_lennard_jones example_mpi_transfer example_mpi_mesh_transfer
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin CUDA_RUNTIME_LIBRARY Shared)

plesio_add_mpi_test(example.mpi_transfer 3 example_mpi_transfer)
plesio_add_mpi_test(example.mpi_mesh_transfer 3 example_mpi_mesh_transfer)
plesio_add_mpi_test(example.mpi_lennard_jones 2 example_mpi_lennard_jones)

# For its first reference configuration, NIST publishes U = -4351.5 and W = -568.67.
set(nist_file $ENV{PLESIO_DATA_DIR}/atoms/nist_lj_1.xyz)
if(EXISTS ${nist_file})
  foreach(ranks RANGE 1 4)
    plesio_add_mpi_test(example.mpi_nist.${ranks} ${ranks} example_mpi_lennard_jones ${nist_file})
    set_tests_properties(example.mpi_nist.${ranks} PROPERTIES PASS_REGULAR_EXPRESSION
                         "U = -4351\\.5[0-4][0-9]*\nW = -568\\.66[5-9]")
  endforeach()
endif()
