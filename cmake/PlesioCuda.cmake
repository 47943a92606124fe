# Prepares the native kernels: the toolkit, and the GPUs that they are compiled for. Where they
# cannot be built, it says why and turns PLESIO_ENABLE_NATIVE off.

# That of the nvcc that CMake is going to take, or empty. An old one would fail in enable_language.
function(plesio_nvcc_version result)
  if(CMAKE_CUDA_COMPILER)
    set(nvcc ${CMAKE_CUDA_COMPILER})
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    separate_arguments(nvcc NATIVE_COMMAND "$ENV{CUDACXX}")
  else()
    set(nvcc nvcc)
  endif()
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE text ERROR_QUIET)
  string(REGEX MATCH "release ([0-9.]+)" match "${text}")
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

macro(plesio_go_without_native)
  message(WARNING "Plesio builds only its portable kernels, since the native ones need " ${ARGN})
  set(PLESIO_ENABLE_NATIVE OFF)
endmacro()

plesio_nvcc_version(nvcc_version)
if(nvcc_version AND nvcc_version VERSION_LESS 12.2)
  plesio_go_without_native("CUDA 12.2 or later, and nvcc is ${nvcc_version}.")
  return()
endif()

include(PlesioCudaArchitectures)
plesio_kokkos_cuda_architecture(kokkos_architecture)
if(NOT "${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
  set(wanted "${CMAKE_CUDA_ARCHITECTURES}")
elseif(NOT "$ENV{CUDAARCHS}" STREQUAL "")
  set(wanted "$ENV{CUDAARCHS}")
elseif(kokkos_architecture)
  set(wanted ${kokkos_architecture})
else()
  set(wanted native)
endif()

set(CMAKE_CUDA_ARCHITECTURES 75) # For CMake's test of the compiler, which also finds the GPUs.
enable_language(CUDA)
plesio_expand_architectures(wanted "${CMAKE_CUDA_ARCHITECTURES_NATIVE}" ${CMAKE_CUDA_COMPILER_VERSION})
plesio_adapt_architectures(CMAKE_CUDA_ARCHITECTURES too_old ${wanted})

if(kokkos_architecture AND kokkos_architecture LESS 75)
  plesio_go_without_native("the CUDA architecture 75 or later, and Kokkos has ${kokkos_architecture}.")
elseif("${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
  plesio_go_without_native("the CUDA architecture 75 or later, and this build is for ${too_old}. "
                           "CMAKE_CUDA_ARCHITECTURES chooses others.")
else()
  if(too_old)
    message(WARNING "Plesio's native kernels will not run on the CUDA architecture ${too_old}.")
  endif()
  message(STATUS "Plesio's native kernels: CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
  find_package(CUDAToolkit REQUIRED)
endif()
