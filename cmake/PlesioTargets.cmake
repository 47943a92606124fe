# Compiler settings that all of Plesio's own targets share.

if(PLESIO_ENABLE_NATIVE)
  include(PlesioCuda)
endif()

# A wheel takes its CUDA runtime along, unless it must share one with Kokkos.
if(PLESIO_BUILD_PYTHON AND NOT Kokkos_ENABLE_CUDA)
  set(plesio_cuda_runtime CUDA::cudart_static)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
else()
  set(plesio_cuda_runtime CUDA::cudart)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
endif()

if(PLESIO_USE_CCACHE)
  find_program(PLESIO_CCACHE ccache)
  # Kokkos's launch compiler sends a command to nvcc only if it starts with the C++ compiler.
  get_property(launch_compiler GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  if(PLESIO_CCACHE AND NOT launch_compiler AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${PLESIO_CCACHE})
  endif()
  if(PLESIO_CCACHE AND NOT DEFINED CMAKE_CUDA_COMPILER_LAUNCHER)
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${PLESIO_CCACHE})
  endif()
endif()

# A parent's fast math must not reach Plesio's own files. plesio_configure overrides most of it, but
# no later option undoes all of these two. They change only in Plesio's folders.
function(plesio_without_fast_math result flags)
  string(REGEX REPLACE "-Ofast($|[^-])" "-O3\\1" flags "${flags}")
  string(REGEX REPLACE "--?use_fast_math|--?(ftz[= ]true|prec-(div|sqrt)[= ]false)" "" flags "${flags}")
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  foreach(language CXX CUDA)
    string(TOUPPER "CMAKE_${language}_FLAGS_${configuration}" variable)
    string(REGEX REPLACE "_$" "" variable ${variable})
    if(DEFINED ${variable})
      plesio_without_fast_math(${variable} "${${variable}}")
    endif()
  endforeach()
endforeach()
get_directory_property(inherited_options COMPILE_OPTIONS)
plesio_without_fast_math(inherited_options "${inherited_options}")
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "${inherited_options}")

# Before 12.4.1, nvcc fails on the constrained destructors in libstdc++'s std::variant. Told that
# the compiler lacks them, libstdc++ does without. Each spelling keeps its place after -U:
# the short one through ccache, and the long one through nvcc_wrapper.
function(plesio_mend_variant target condition nvcc_version)
  if(nvcc_version VERSION_LESS 12.4.131)
    set(define "$<IF:$<COMPILE_LANGUAGE:CUDA>,-D,--define-macro=>")
    target_compile_options(
      ${target} PRIVATE "$<${condition}:-U__cpp_concepts;${define}__cpp_concepts=201907L>")
  endif()
endfunction()

# C++20, the private headers, warnings, and neither fast math nor fused multiply-add: they would
# change distances. CMake would drop either option alone if a parent had given it earlier.
# nvcc's warning 20013 is an error, since it means that a kernel calls a host function.
function(plesio_configure target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include
                                               ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE PLESIO_CONTRACTION_OFF)
  target_compile_options(
    ${target}
    PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-ffp-contract=off -fno-fast-math>"
      # Intel's compiler would still estimate a device's quotients and roots.
      "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:SHELL:-fp-model=precise -fno-fast-math -ffp-contract=off>"
      # In 2025.3, its own loop optimizer miscompiles the build of a tree on the host.
      "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:SHELL:-mllvm -loopopt=0>"
      $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers>
      # Tests joined by `&` are meant to stay free of branches.
      $<$<COMPILE_LANG_AND_ID:CXX,Clang,IntelLLVM>:-Wno-bitwise-instead-of-logical>
      # CMake 3.25.1 knows no C++20 flag for nvcc.
      $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 -Xcompiler=-ffp-contract=off -Xcompiler=-fno-fast-math
      --Werror=cross-execution-space-call --diag-error=20013>)
  if(PLESIO_ENABLE_NATIVE)
    plesio_mend_variant(${target} $<COMPILE_LANGUAGE:CUDA> ${CMAKE_CUDA_COMPILER_VERSION})
  endif()
  set(uses_kokkos "$<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>")
  if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
    target_compile_options(${target} PRIVATE "$<${uses_kokkos}:SHELL:-Xcudafe --diag_error=20013>")
    plesio_mend_variant(${target} "${uses_kokkos}" "${Kokkos_CXX_COMPILER_VERSION}")
  elseif(Kokkos_CXX_COMPILER_ID STREQUAL "HIPCC") # It would compile the others for a GPU too.
    target_compile_options(${target} PRIVATE $<$<NOT:${uses_kokkos}>:-xc++>)
  endif()
endfunction()

# Instruments those of the targets that exist. The tests compile as they do without, so that a
# compiler cache has them. UBSan's null and vptr checks would take a third longer to compile.
function(plesio_sanitize)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=null,vptr -fno-sanitize-recover=all)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE ${sanitizers} -O1 -g1 -UNDEBUG -Wno-error
                                               -fno-omit-frame-pointer -fno-inline-functions-called-once)
      target_link_options(${target} PUBLIC ${sanitizers})
    endif()
  endforeach()
endfunction()
