add_subdirectory(support)

function(plesio_add_benchmark target)
  add_executable(${target} ${ARGN})
  plesio_configure(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/perf_tests)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

add_subdirectory(points)
add_subdirectory(vectors)
if(PLESIO_ENABLE_NATIVE)
  add_subdirectory(brute_force_steps)
endif()
