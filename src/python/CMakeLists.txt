# The Python package. The build folder's python/ holds it whole, ready for PYTHONPATH.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()
set(Python_EXECUTABLE ${Python_EXECUTABLE} CACHE FILEPATH "The Python that the package is for")

if(Kokkos_ENABLE_OPENMP)
  set(host_space OpenMP)
elseif(Kokkos_ENABLE_THREADS)
  set(host_space Threads)
else()
  set(host_space Serial)
endif()

add_library(plesio_python_host STATIC host.cpp)
plesio_configure(plesio_python_host)
target_compile_definitions(plesio_python_host PUBLIC PLESIO_HOST_SPACE=${host_space})
target_link_libraries(plesio_python_host PRIVATE plesio_openmp Plesio::plesio)

nanobind_add_module(plesio_python STABLE_ABI NB_SUPPRESS_WARNINGS call.cpp clusters.cpp edges.cpp
                    flat.cpp interrupt.cpp ivf.cpp ivf_flat.cpp module.cpp pairs.cpp points.cpp
                    shapes.cpp)
plesio_configure(plesio_python)
target_link_libraries(plesio_python PRIVATE plesio_python_host)
# Another module in the process may hold another Kokkos or CUDA runtime.
target_link_options(plesio_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs=ALL>)
if(PLESIO_ENABLE_NATIVE)
  target_compile_definitions(plesio_python PRIVATE PLESIO_ENABLE_NATIVE)
  target_link_libraries(plesio_python PRIVATE CUDA::toolkit)
endif()

set(package ${PROJECT_BINARY_DIR}/python/plesio)
set_target_properties(plesio_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                               INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY ${package})
file(GLOB links ${package}/*)
foreach(link IN LISTS links)
  if(NOT EXISTS ${link}) # Its source is gone.
    file(REMOVE ${link})
  endif()
endforeach()
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/plesio plesio/*.py
     plesio/py.typed plesio/torch)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/plesio/${source} ${package}/${source} SYMBOLIC)
endforeach()

# The stub comes from importing the module. A Kokkos with CUDA links the driver, which the machine
# that builds may lack.
if(NOT Kokkos_ENABLE_CUDA AND NOT CMAKE_CROSSCOMPILING)
  set(stub ${package}/_core.pyi)
  nanobind_add_stub(plesio_python_stub MODULE _core OUTPUT ${stub} PYTHON_PATH ${package}
                    DEPENDS plesio_python)
endif()

if(SKBUILD)
  install(TARGETS plesio_python LIBRARY DESTINATION plesio)
  install(FILES ${stub} DESTINATION plesio)
endif()
