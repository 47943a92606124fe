add_subdirectory(io)
if(NOT PLESIO_BUILD_TOOL)
  return()
endif()

find_package(CLI11 2.1 CONFIG QUIET)
if(NOT CLI11_FOUND)
  message(FATAL_ERROR "The plesio program needs CLI11 2.1 or later (Debian: libcli11-dev). "
                      "Install it, or configure with -DPLESIO_BUILD_TOOL=OFF.")
endif()

# Whatever links to a CUDA Kokkos goes through nvcc, so only device*.cpp do.
add_library(plesio_verify STATIC verify.cpp)
plesio_configure(plesio_verify)
target_link_libraries(plesio_verify PRIVATE plesio_io)

add_library(plesio_commands OBJECT cluster_command.cpp command_line.cpp distance_command.cpp
                                   index_command.cpp info_command.cpp main.cpp pairs_command.cpp
                                   rdf_command.cpp rounding.cpp search_command.cpp structure.cpp)
plesio_configure(plesio_commands)
target_compile_definitions(plesio_commands PRIVATE PLESIO_VERSION="${PROJECT_VERSION}")
target_link_libraries(plesio_commands PRIVATE CLI11::CLI11)

add_executable(plesio_tool device.cpp device_clusters.cpp device_distances.cpp device_index.cpp
                           device_pairs.cpp device_search.cpp $<TARGET_OBJECTS:plesio_commands>)
plesio_configure(plesio_tool)
target_link_libraries(plesio_tool PRIVATE plesio_verify plesio_io plesio_openmp Plesio::plesio)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(
  plesio_tool
  PROPERTIES OUTPUT_NAME plesio
             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
             INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET plesio_tool APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS plesio_tool RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
