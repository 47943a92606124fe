# Examples see only the public headers. With the tests on, CTest runs them too.
# With RANKS, the test starts so many.
function(plesio_add_example name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "LIBRARY;RANKS" "")
  if(NOT arg_LIBRARY)
    set(arg_LIBRARY Plesio::plesio)
  endif()
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE ${arg_LIBRARY})
  set_target_properties(example_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                                   CUDA_RUNTIME_LIBRARY Shared)
  plesio_test_example(example.${name} example_${name} "${arg_RANKS}")
endfunction()

# `ranks` is empty for a program without MPI. Further arguments go to the program.
function(plesio_test_example name program ranks)
  if(ranks)
    plesio_add_mpi_test(${name} ${ranks} ${program} ${ARGN})
  else()
    add_test(NAME ${name} COMMAND ${program} ${ARGN})
  endif()
endfunction()

# For its first reference configuration, NIST publishes U = -4351.5 and W = -568.67. A third
# argument is a number of ranks.
function(plesio_test_nist_example name program)
  set(file $ENV{PLESIO_DATA_DIR}/atoms/nist_lj_1.xyz)
  if(EXISTS ${file})
    plesio_test_example(${name} ${program} "${ARGN}" ${file})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION
                                            "U = -4351\\.5[0-4][0-9]*\nW = -568\\.66[5-9]")
  endif()
endfunction()

add_subdirectory(points)
add_subdirectory(pairs)
add_subdirectory(vectors)
if(PLESIO_ENABLE_MPI)
  add_subdirectory(distributed)
endif()
plesio_add_example(outside outside_project/main.cpp)
if(PLESIO_BUILD_C)
  plesio_add_example(c c/main.c LIBRARY Plesio::c)
endif()
if(PLESIO_ENABLE_FORTRAN)
  plesio_add_example(fortran fortran/lennard_jones.f90 LIBRARY Plesio::fortran)
  plesio_test_nist_example(example.fortran_nist example_fortran)
endif()
