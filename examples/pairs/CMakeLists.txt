plesio_add_example(sph_density sph_density.cpp)

# It borrows the program's file reader, in a file that needs no Kokkos.
add_library(example_configuration OBJECT configuration.cpp)
plesio_configure(example_configuration)
plesio_add_example(lennard_jones lennard_jones.cpp)
target_link_libraries(example_lennard_jones PRIVATE example_configuration plesio_io)
