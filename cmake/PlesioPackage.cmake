# The library's public face: its headers, its version and its installed package.

# The target <library>_verify_interface_header_sets compiles each of the headers alone.
#
# Before 1.0, each minor version may break binary compatibility. With no DEFINE_SYMBOL, static and
# shared builds compile alike and share a compiler cache.
function(plesio_publish library)
  target_sources(${library} INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
                                      FILES ${ARGN})
  set_target_properties(
    ${library}
    PROPERTIES VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
               DEFINE_SYMBOL ""
               INSTALL_RPATH_USE_LINK_PATH ON
               VERIFY_INTERFACE_HEADER_SETS ${PROJECT_IS_TOP_LEVEL})
endfunction()

file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
file(GLOB_RECURSE distributed_headers CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/include/plesio/distributed/*.hpp)
list(APPEND distributed_headers ${PROJECT_SOURCE_DIR}/include/plesio/distributed.hpp)
list(REMOVE_ITEM public_headers ${distributed_headers})

plesio_publish(plesio ${public_headers})
if(PLESIO_BUILD_C)
  plesio_publish(plesio_c ${PROJECT_SOURCE_DIR}/include/plesio.h)
  set_property(TARGET plesio_c APPEND PROPERTY INSTALL_RPATH $ORIGIN)
endif()
if(PLESIO_ENABLE_MPI)
  plesio_publish(plesio_distributed ${distributed_headers})
  set_property(TARGET plesio_distributed APPEND PROPERTY INSTALL_RPATH $ORIGIN)
endif()

if(NOT PLESIO_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Plesio)
set(generated_dir ${PROJECT_BINARY_DIR}/generated)

configure_file(${CMAKE_CURRENT_LIST_DIR}/PlesioConfig.cmake.in ${generated_dir}/PlesioConfig.cmake
               @ONLY)
write_basic_package_version_file(${generated_dir}/PlesioConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)

install(TARGETS plesio EXPORT PlesioExports FILE_SET HEADERS)
if(PLESIO_BUILD_C)
  install(TARGETS plesio_c EXPORT PlesioExports FILE_SET HEADERS)
  # Only the compiler that wrote a .mod file can read it, so each project compiles the module.
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/fortran DESTINATION ${package_dir})
endif()
install(EXPORT PlesioExports NAMESPACE Plesio:: DESTINATION ${package_dir})
if(PLESIO_ENABLE_MPI)
  # A file of its own, so that only a project that asks for the component needs MPI.
  install(TARGETS plesio_distributed EXPORT PlesioDistributedExports FILE_SET HEADERS)
  install(EXPORT PlesioDistributedExports NAMESPACE Plesio:: DESTINATION ${package_dir})
endif()
install(FILES ${generated_dir}/PlesioConfig.cmake ${generated_dir}/PlesioConfigVersion.cmake
              ${CMAKE_CURRENT_LIST_DIR}/PlesioKokkos.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/Plesio)
