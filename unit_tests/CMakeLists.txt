find_package(GTest CONFIG REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(support)

# Compiles a target's *_test.cpp files as one, unoptimized, which is several times faster. Their
# helpers therefore need distinct names. The references and the harnesses, where the tests spend
# their time, are named otherwise.
function(plesio_join_assertions target)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "_test\\.cpp$")
  if(NOT files)
    return()
  endif()
  set_source_files_properties(${files} PROPERTIES HEADER_FILE_ONLY ON)
  list(TRANSFORM files REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
  list(JOIN files "" text)
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/${target}_joined.cpp)
  file(CONFIGURE OUTPUT ${joined} CONTENT "${text}")
  target_sources(${target} PRIVATE ${joined})
  set_source_files_properties(${joined} PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

# plesio_add_test_program(<name> [PLAIN <file>...] [KOKKOS <file>...] [LIBRARIES <target>...])
#
# One GoogleTest executable. PLAIN files include no Kokkos header, and get a target of their own so
# that they never go through nvcc.
function(plesio_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PLAIN;KOKKOS;LIBRARIES")
  add_executable(${name} ${arg_KOKKOS})
  plesio_configure(${name})
  target_link_libraries(${name} PRIVATE plesio_test_main ${arg_LIBRARIES})
  if(NOT Kokkos_ENABLE_CUDA) # nvcc_wrapper warns of a second level of optimization.
    plesio_join_assertions(${name})
  endif()
  if(arg_PLAIN)
    add_library(${name}_plain OBJECT ${arg_PLAIN})
    plesio_configure(${name}_plain)
    plesio_join_assertions(${name}_plain)
    target_link_libraries(${name}_plain PRIVATE plesio_test_support ${arg_LIBRARIES})
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_plain>)
  endif()
endfunction()

# CTest runs a program whole: listing its cases at build time would start it, and a CUDA program
# cannot start without a driver.
function(plesio_run_tests name)
  add_test(NAME ${name} COMMAND ${name})
  # Tests run side by side, where threads that spin while they wait slow all of them down.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;OPENBLAS_NUM_THREADS=1")
endfunction()

function(plesio_add_tests name)
  plesio_add_test_program(${name} ${ARGN})
  plesio_run_tests(${name})
endfunction()

# Runs such a program again for each of the host's instruction sets, and on several threads. It
# leaves out the tests whose time goes to a large reference.
function(plesio_test_each_cpu_path name)
  if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
    set(large "FaissRecall.*:Scans.Thousands*:Scans.Horse:*.ManyRadii*:*.EnoughToFillAGpu")
    string(APPEND large ":Geometry.TheIntrinsic*:Norms.Large*:Wide.ThreeLevels*")
    add_test(NAME ${name}.each_cpu_path
             COMMAND ${name} --each-cpu-path --gtest_brief=1 --gtest_filter=-${large})
    set_tests_properties(${name}.each_cpu_path PROPERTIES ENVIRONMENT
      "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;OPENBLAS_NUM_THREADS=1;PLESIO_RANDOM_CASES=30")
  endif()
endfunction()

# Runs the tests that match a filter again, with the shared memory of each smaller GPU.
function(plesio_test_each_smaller_gpu name filter)
  if(PLESIO_ENABLE_NATIVE AND Kokkos_ENABLE_CUDA)
    add_test(NAME ${name}.each_smaller_gpu
             COMMAND ${name} --each-smaller-gpu --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${name}.each_smaller_gpu PROPERTIES ENVIRONMENT
                         "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
  endif()
endfunction()

add_test(NAME cuda_architectures
         COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/architectures_test.cmake)

add_subdirectory(runtime)
add_subdirectory(points)
add_subdirectory(pairs)
add_subdirectory(shapes)
add_subdirectory(clusters)
add_subdirectory(vectors)
add_subdirectory(ivf)
add_subdirectory(limits)
if(PLESIO_BUILD_C)
  add_subdirectory(c)
endif()
if(PLESIO_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()
if(PLESIO_ENABLE_MPI)
  add_subdirectory(distributed)
  if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL") # A device cannot read their global variables.
    add_subdirectory(samples)
  endif()
endif()
if(PLESIO_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(PLESIO_BUILD_TOOL)
  add_subdirectory(tool)
  # The fuzzer's own project is in the same folder.
  plesio_add_tests(plesio_seed_tests PLAIN fuzz/main.cpp fuzz/readers.cpp fuzz/seeds_test.cpp
                   LIBRARIES plesio_io)
  target_compile_definitions(plesio_seed_tests_plain
                             PRIVATE PLESIO_UNIT_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
