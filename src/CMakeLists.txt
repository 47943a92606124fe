# The library has three parts, since nvcc compiles whatever links to a CUDA Kokkos:
#   plesio_plain   checks and choices: no Kokkos, no CUDA
#   plesio_native  the .cu files: no Kokkos
#   plesio         the entry points and the portable kernels
# Each folder adds its files to them.
add_library(plesio_plain OBJECT)
plesio_configure(plesio_plain)
target_compile_definitions(plesio_plain PRIVATE PLESIO_VERSION="${PROJECT_VERSION}")

add_library(plesio $<TARGET_OBJECTS:plesio_plain>)
add_library(Plesio::plesio ALIAS plesio)
plesio_configure(plesio)
target_include_directories(plesio PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(plesio PUBLIC Kokkos::kokkos)

if(PLESIO_ENABLE_NATIVE)
  add_library(plesio_native OBJECT)
  plesio_configure(plesio_native)
  target_sources(plesio PRIVATE $<TARGET_OBJECTS:plesio_native>)
  if(Kokkos_ENABLE_CUDA)
    target_compile_definitions(plesio PRIVATE PLESIO_ENABLE_NATIVE)
  endif()
  target_link_libraries(plesio PRIVATE $<LINK_ONLY:${plesio_cuda_runtime}>)
  set_target_properties(plesio PROPERTIES LINKER_LANGUAGE CXX)
endif()

add_subdirectory(runtime)
add_subdirectory(vectors)
add_subdirectory(vectors/files)
add_subdirectory(vectors/ivf)
add_subdirectory(vectors/ivf_flat)
add_subdirectory(tree)
add_subdirectory(shapes)
add_subdirectory(clusters)
add_subdirectory(grid)
add_subdirectory(api)
add_subdirectory(kokkos)
if(PLESIO_ENABLE_MPI)
  add_subdirectory(distributed)
endif()
if(PLESIO_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(PLESIO_BUILD_TOOL OR PLESIO_BUILD_TESTS OR PLESIO_BUILD_PERF_TESTS OR PLESIO_BUILD_EXAMPLES)
  add_subdirectory(tool)
endif()
