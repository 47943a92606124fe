target_sources(plesio_plain PRIVATE checks.cpp tuning.cpp)
target_sources(plesio PRIVATE calls.cpp portable/brute_force.cpp portable/pipeline.cpp
                              portable/tree.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/pipeline.cu)
endif()
