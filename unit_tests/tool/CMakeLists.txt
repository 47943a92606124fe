find_package(GTest CONFIG REQUIRED)

add_executable(plesio_io_tests columns_test.cpp file_test.cpp fvecs_test.cpp npy_test.cpp
                               other_formats_test.cpp ply_test.cpp
                               text_columns_test.cpp xyz_test.cpp)
plesio_configure(plesio_io_tests)
plesio_join_assertions(plesio_io_tests)
target_link_libraries(plesio_io_tests PRIVATE plesio_io GTest::gmock_main)
add_test(NAME tool.files COMMAND plesio_io_tests)

if(TARGET plesio_tool)
  add_executable(plesio_tool_tests program_test.cpp verify_test.cpp)
  plesio_configure(plesio_tool_tests)
  plesio_join_assertions(plesio_tool_tests)
  set(command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:plesio_tool>)
  list(JOIN command "' '" command) # The test puts the outer quotes around it.
  target_compile_definitions(plesio_tool_tests PRIVATE PLESIO_PROGRAM="${command}")
  target_link_libraries(plesio_tool_tests PRIVATE plesio_verify plesio_io GTest::gmock_main)
  add_dependencies(plesio_tool_tests plesio_tool)
  add_test(NAME tool.verify COMMAND plesio_tool_tests --gtest_filter=Verify.*)
  add_test(NAME tool.program COMMAND plesio_tool_tests --gtest_filter=-Verify.*)
  set_tests_properties(tool.program PROPERTIES ENVIRONMENT OMP_PROC_BIND=false)
endif()
