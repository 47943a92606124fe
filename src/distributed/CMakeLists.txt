# As in the main library, the files that need no Kokkos stay away from nvcc.
add_library(plesio_distributed_plain OBJECT clusters/merge.cpp collective.cpp communicator.cpp
                                            exchange.cpp rank_tree.cpp)
plesio_configure(plesio_distributed_plain)
target_link_libraries(plesio_distributed_plain PRIVATE MPI::MPI_CXX)

add_library(plesio_distributed clusters/calls.cpp halo.cpp point_index.cpp shapes/shape_index.cpp
                               sharded_index.cpp $<TARGET_OBJECTS:plesio_distributed_plain>)
add_library(Plesio::distributed ALIAS plesio_distributed)
plesio_configure(plesio_distributed)
target_link_libraries(plesio_distributed PUBLIC Plesio::plesio MPI::MPI_CXX)
if(PLESIO_ENABLE_NATIVE AND Kokkos_ENABLE_CUDA)
  target_compile_definitions(plesio_distributed PRIVATE PLESIO_ENABLE_NATIVE)
  target_link_libraries(plesio_distributed PRIVATE $<LINK_ONLY:${plesio_cuda_runtime}>)
endif()
set_target_properties(plesio_distributed PROPERTIES EXPORT_NAME distributed)
