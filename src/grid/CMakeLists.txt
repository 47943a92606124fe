target_sources(plesio_plain PRIVATE grid_plan.cpp level_plan.cpp list_state.cpp motion.cpp problem.cpp
                                    simd/row_buffer.cpp simd/rows.cpp)
target_sources(plesio PRIVATE portable/rows.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_sources(plesio_native PRIVATE cuda/rows.cu cuda/warp_rows.cu)
endif()
