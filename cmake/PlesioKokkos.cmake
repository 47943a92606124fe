# Provides Kokkos::kokkos: the parent project's if it has one, else an installed one.
macro(plesio_find_kokkos)
  if(NOT TARGET Kokkos::kokkos)
    find_package(Kokkos REQUIRED)
  endif()
  # Debian's 3.4 names an include folder that does not exist.
  if(EXISTS "${Kokkos_INCLUDE_DIRS}/Kokkos_Core.hpp")
    set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                                                    "${Kokkos_INCLUDE_DIRS}")
  endif()
endmacro()
