plesio_add_benchmark(plesio_vector_benchmarks main.cpp)
target_link_libraries(plesio_vector_benchmarks PRIVATE plesio_harness Plesio::plesio)

if(Kokkos_ENABLE_CUDA AND PLESIO_ENABLE_NATIVE)
  target_sources(plesio_vector_benchmarks PRIVATE gemv.cpp)
  target_link_libraries(plesio_vector_benchmarks PRIVATE CUDA::cublas)
  target_compile_definitions(plesio_vector_benchmarks PRIVATE PLESIO_HAVE_CUBLAS)
endif()

# Debian's Faiss is a static library whose package file does not find what it links to.
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  find_package(OpenMP QUIET COMPONENTS CXX)
  find_package(faiss CONFIG QUIET)
  if(TARGET faiss AND OpenMP_CXX_FOUND)
    target_sources(plesio_vector_benchmarks PRIVATE faiss_peer.cpp)
    target_link_libraries(plesio_vector_benchmarks PRIVATE faiss OpenMP::OpenMP_CXX)
    target_compile_definitions(plesio_vector_benchmarks PRIVATE PLESIO_HAVE_FAISS)
  endif()
endif()
