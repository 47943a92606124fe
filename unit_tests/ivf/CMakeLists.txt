set(plain add_test.cpp cases_test.cpp files_test.cpp kmeans_test.cpp model.cpp search_test.cpp
          train_test.cpp ../vectors/reference.cpp)
plesio_add_tests(plesio_ivf_tests PLAIN ${plain} KOKKOS indexes.cpp views_test.cpp)
target_compile_definitions(plesio_ivf_tests_plain
                           PRIVATE PLESIO_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")

# Debian's Faiss is a static library whose package file does not find what it links to.
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  find_package(OpenMP QUIET COMPONENTS CXX)
  find_package(faiss CONFIG QUIET)
  if(TARGET faiss AND OpenMP_CXX_FOUND)
    target_sources(plesio_ivf_tests_plain PRIVATE faiss_test.cpp)
    target_link_libraries(plesio_ivf_tests_plain PRIVATE faiss)
    target_link_libraries(plesio_ivf_tests PRIVATE faiss OpenMP::OpenMP_CXX)
  else()
    message(STATUS "Faiss is not installed, so the tests against it are left out")
  endif()
endif()
