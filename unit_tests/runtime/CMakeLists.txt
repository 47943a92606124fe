plesio_add_tests(plesio_runtime_tests PLAIN short_cell_test.cpp threads_test.cpp KOKKOS device_test.cpp)
if(PLESIO_ENABLE_NATIVE)
  target_compile_definitions(plesio_runtime_tests PRIVATE PLESIO_ENABLE_NATIVE)
endif()
