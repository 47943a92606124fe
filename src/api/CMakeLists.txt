target_sources(plesio_plain PRIVATE points/checks.cpp points/tuning.cpp sampling/checks.cpp)
target_sources(plesio PRIVATE portable/pairs.cpp portable/points.cpp portable/sampling.cpp
                              portable/vectors.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/pairs.cu cuda/points.cu cuda/sampling.cu cuda/vectors.cu)
endif()
