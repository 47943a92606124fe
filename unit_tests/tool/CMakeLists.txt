find_package(GTest CONFIG REQUIRED)

add_executable(plesio_io_tests file_test.cpp npy_test.cpp ply_test.cpp text_columns_test.cpp)
target_link_libraries(plesio_io_tests PRIVATE plesio_io GTest::gmock_main)
add_test(NAME tool.files COMMAND plesio_io_tests)
