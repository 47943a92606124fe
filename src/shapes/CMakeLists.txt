target_sources(plesio_plain PRIVATE simd/kernels.cpp)
target_sources(plesio PRIVATE portable/common.cpp portable/other.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/common.cu cuda/other.cu)
endif()
# Roots and conditional arithmetic vectorize only with these, which change no result.
set_source_files_properties(simd/kernels.cpp TARGET_DIRECTORY plesio_plain
                            PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
