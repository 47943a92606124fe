# The library's public face: its headers, its version and its installed package.

# The target plesio_verify_interface_header_sets compiles each of these headers alone.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
target_sources(plesio INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
                                FILES ${public_headers})

# Before 1.0, each minor version may break binary compatibility. With no DEFINE_SYMBOL, static and
# shared builds compile alike and share a compiler cache.
set_target_properties(
  plesio
  PROPERTIES VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             DEFINE_SYMBOL ""
             INSTALL_RPATH_USE_LINK_PATH ON
             VERIFY_INTERFACE_HEADER_SETS ${PROJECT_IS_TOP_LEVEL})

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
install(EXPORT PlesioExports NAMESPACE Plesio:: DESTINATION ${package_dir})
install(FILES ${generated_dir}/PlesioConfig.cmake ${generated_dir}/PlesioConfigVersion.cmake
              ${CMAKE_CURRENT_LIST_DIR}/PlesioKokkos.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/Plesio)
