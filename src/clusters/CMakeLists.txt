target_sources(plesio_plain PRIVATE selection.cpp simd/kernels.cpp)
target_sources(plesio PRIVATE portable/kernels.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/kernels.cu)
endif()
# Conditional arithmetic vectorizes only with these, which change no result.
set_source_files_properties(simd/kernels.cpp TARGET_DIRECTORY plesio_plain
                            PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
