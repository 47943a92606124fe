set(plain add_test.cpp cases_test.cpp files_test.cpp flat_model.cpp flat_test.cpp folder.cpp
          kmeans_test.cpp model.cpp recall_test.cpp search_test.cpp start_test.cpp train_test.cpp
          ../vectors/reference.cpp)
plesio_add_tests(plesio_ivf_tests PLAIN ${plain}
                 KOKKOS indexes.cpp views_test.cpp ../vectors/test_flat.cpp)
target_compile_definitions(plesio_ivf_tests_plain
                           PRIVATE PLESIO_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")

include(PlesioFaiss)
plesio_find_faiss()
if(TARGET plesio_faiss)
  target_sources(plesio_ivf_tests_plain PRIVATE faiss_test.cpp)
  target_link_libraries(plesio_ivf_tests_plain PRIVATE plesio_faiss)
  target_link_libraries(plesio_ivf_tests PRIVATE plesio_faiss)
endif()
plesio_test_each_cpu_path(plesio_ivf_tests)
plesio_test_each_smaller_gpu(plesio_ivf_tests IvfSearch.*:IvfFlat.*)
