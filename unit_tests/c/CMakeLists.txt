# In C99, which is all that plesio.h asks for. Only instruction_sets.cpp looks behind that header.
find_package(Threads REQUIRED)

add_library(plesio_c_test_hooks OBJECT instruction_sets.cpp)
plesio_configure(plesio_c_test_hooks)

add_executable(plesio_c_tests clusters.c errors.c harness.c main.c pairs.c points.c shapes.c)
set_target_properties(plesio_c_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(plesio_c_tests PRIVATE -O1 -ffp-contract=off -Wall -Wextra -pedantic)
target_link_libraries(plesio_c_tests PRIVATE plesio_c_test_hooks Plesio::c $<LINK_ONLY:Plesio::plesio>
                                             Threads::Threads m)
if(NOT Kokkos_DEVICES MATCHES "THREAD") # That back end serves only the thread that started it.
  target_compile_definitions(plesio_c_tests PRIVATE PLESIO_TESTS_THREADS)
endif()
plesio_run_tests(plesio_c_tests)
