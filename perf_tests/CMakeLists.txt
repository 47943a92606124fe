# One program in two parts, since nvcc compiles whatever links to a CUDA Kokkos: the lists of cases,
# the harness and the peers are plain, and only the files that measure Plesio see Kokkos.
find_package(benchmark 1.6 REQUIRED)

function(plesio_configure_benchmarks target)
  plesio_configure(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/perf_tests)
endfunction()

set(plain plesio_benchmarks_plain)
add_library(${plain} OBJECT main.cpp cpu/cases.cpp pairs/cases.cpp points/cases.cpp
                            shapes/scenes.cpp vectors/flat_cases.cpp
                            vectors/ivf_cases.cpp support/host.cpp support/ranks.cpp
                            support/suite.cpp support/table_reporter.cpp support/timer.cpp)
plesio_configure_benchmarks(${plain})
target_link_libraries(${plain} PRIVATE benchmark::benchmark)

add_executable(plesio_benchmarks $<TARGET_OBJECTS:${plain}> clusters/cases.cpp pairs/measure.cpp
                                 points/callbacks.cpp points/measure.cpp points/sampling.cpp
                                 shapes/cases.cpp vectors/measure.cpp support/runtime.cpp)
plesio_configure_benchmarks(plesio_benchmarks)
target_link_libraries(plesio_benchmarks PRIVATE plesio_openmp Plesio::plesio plesio_io $<LINK_ONLY:${plain}>)
set_target_properties(plesio_benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                                   LINKER_LANGUAGE CXX INSTALL_RPATH_USE_LINK_PATH ON)

# Without Plesio's own flags, as a user's file is.
add_library(plesio_force_loops OBJECT pairs/forces.cpp)
target_include_directories(plesio_force_loops PRIVATE ${PROJECT_SOURCE_DIR}/perf_tests
                                                      ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(plesio_force_loops PRIVATE Plesio::plesio)
target_sources(plesio_benchmarks PRIVATE $<TARGET_OBJECTS:plesio_force_loops>)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" flags)
configure_file(support/build_facts.hpp.in build_facts.hpp ESCAPE_QUOTES)
set_property(SOURCE main.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

if(PLESIO_ENABLE_NATIVE)
  add_library(plesio_brute_force_steps OBJECT brute_force_steps/cases.cu)
  plesio_configure_benchmarks(plesio_brute_force_steps)
  if(Kokkos_ENABLE_CUDA)
    target_sources(plesio_benchmarks PRIVATE vectors/gemv_cases.cpp
                                             $<TARGET_OBJECTS:plesio_brute_force_steps>)
    target_link_libraries(plesio_benchmarks PRIVATE CUDA::cublas)
    target_compile_definitions(plesio_benchmarks PRIVATE PLESIO_HAVE_CUDA)
    target_compile_definitions(${plain} PRIVATE PLESIO_HAVE_CUDA)
  endif()
endif()

if(PLESIO_ENABLE_MPI)
  target_sources(plesio_benchmarks PRIVATE scaling/cases.cpp)
  target_link_libraries(plesio_benchmarks PRIVATE Plesio::distributed)
  target_link_libraries(${plain} PRIVATE MPI::MPI_CXX)
  target_compile_definitions(${plain} PRIVATE PLESIO_HAVE_MPI)
endif()

if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  include(peers.cmake)
  if(PLESIO_BUILD_C)
    target_sources(plesio_benchmarks PRIVATE points/one_query.cpp)
    target_link_libraries(plesio_benchmarks PRIVATE Plesio::c)
    target_compile_definitions(${plain} PRIVATE PLESIO_HAVE_C)
  endif()
endif()

if(PLESIO_BUILD_TESTS)
  include(tests.cmake)
endif()

if(PLESIO_INSTALL)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET plesio_benchmarks APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS plesio_benchmarks RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()
