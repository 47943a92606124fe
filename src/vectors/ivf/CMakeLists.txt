target_sources(plesio_plain PRIVATE checks.cpp clusters.cpp lists.cpp plan.cpp recall.cpp
                                    simd/keys.cpp start_plan.cpp store.cpp)
target_sources(plesio PRIVATE portable/search.cpp portable/updates.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/filter.cu cuda/list_filter.cu cuda/scan.cu cuda/search.cu
                                       cuda/sort_centroids.cu cuda/updates.cu)
endif()
