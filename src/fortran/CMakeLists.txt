# The module `plesio`. The installed package includes this file too, so that a project compiles the
# module with its own compiler.
add_library(plesio_fortran STATIC ${CMAKE_CURRENT_LIST_DIR}/bindings.f90
                                  ${CMAKE_CURRENT_LIST_DIR}/handles.f90
                                  ${CMAKE_CURRENT_LIST_DIR}/plesio.f90)
add_library(Plesio::fortran ALIAS plesio_fortran)
set_target_properties(
  plesio_fortran
  PROPERTIES Fortran_FORMAT FREE
             Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plesio_modules
             POSITION_INDEPENDENT_CODE ON)
target_include_directories(plesio_fortran
                           INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/plesio_modules>)
target_link_libraries(plesio_fortran PRIVATE Plesio::c)
