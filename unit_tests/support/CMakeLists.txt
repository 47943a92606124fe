find_package(Threads REQUIRED)

add_library(plesio_test_support STATIC environment.cpp errors.cpp long_run.cpp)
plesio_configure(plesio_test_support)
target_include_directories(plesio_test_support PUBLIC ${PROJECT_SOURCE_DIR}/unit_tests)
target_link_libraries(plesio_test_support PUBLIC GTest::gtest Threads::Threads)

add_library(plesio_test_main OBJECT main.cpp)
plesio_configure(plesio_test_main)
target_link_libraries(plesio_test_main PUBLIC plesio_openmp plesio_test_support Plesio::plesio)
