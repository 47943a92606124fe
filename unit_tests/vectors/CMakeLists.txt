plesio_add_tests(plesio_vector_tests
  PLAIN bound_test.cpp cosine_test.cpp half_test.cpp random_test.cpp reference.cpp scale_test.cpp
        search_test.cpp update_test.cpp
  KOKKOS gemv_test.cpp test_flat.cpp views_test.cpp)
plesio_test_each_cpu_path(plesio_vector_tests)
plesio_test_each_smaller_gpu(plesio_vector_tests FlatSearch.*)
