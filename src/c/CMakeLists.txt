# Its users get plesio.h and the libraries to link, but none of Kokkos's or Plesio's compiler flags.
add_library(plesio_c call.cpp clusters.cpp pairs.cpp points.cpp runtime.cpp shapes.cpp status.cpp)
add_library(Plesio::c ALIAS plesio_c)
plesio_configure(plesio_c)
set_target_properties(plesio_c PROPERTIES EXPORT_NAME c INTERFACE_COMPILE_FEATURES "")
target_link_libraries(plesio_c PRIVATE Plesio::plesio)
