target_sources(plesio_plain PRIVATE edges/checks.cpp points/checks.cpp points/tuning.cpp
                                    sampling/checks.cpp shapes/checks.cpp shapes/stored.cpp)
target_sources(plesio PRIVATE portable/edges.cpp portable/pairs.cpp portable/points.cpp
                              portable/sampling.cpp portable/shapes.cpp portable/vectors.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/edges.cu cuda/pairs.cu cuda/points.cu cuda/sampling.cu
                                       cuda/shapes.cu cuda/vectors.cu)
endif()
