# A project of its own, since it needs Clang and no Kokkos. See docs/development.md.
cmake_minimum_required(VERSION 3.25)
project(PlesioFuzz LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "libFuzzer comes with Clang: set CMAKE_CXX_COMPILER")
endif()

find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(GLOB point_readers CONFIGURE_DEPENDS ${root}/src/tool/io/*.cpp)
set(index_files files/faiss_reader.cpp files/faiss_writer.cpp files/images.cpp
                files/plesio_format.cpp files/streams.cpp ivf/checks.cpp)
list(TRANSFORM index_files PREPEND ${root}/src/vectors/)
# Those files refer to these, which reading never reaches.
set(unreached runtime/arrays.cpp runtime/device.cpp runtime/faults.cpp runtime/options.cpp
              runtime/scratch.cpp vectors/flat_checks.cpp vectors/flat_store.cpp vectors/search.cpp)
list(TRANSFORM unreached PREPEND ${root}/src/)

add_library(plesio_unreached STATIC ${unreached})
target_compile_features(plesio_unreached PUBLIC cxx_std_20)
target_include_directories(plesio_unreached PUBLIC ${root}/include ${root}/src ${root}/unit_tests)
target_compile_definitions(plesio_unreached PRIVATE PLESIO_VERSION="")

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_executable(plesio_fuzz main.cpp readers.cpp ${point_readers} ${index_files})
target_compile_definitions(plesio_fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(plesio_fuzz PRIVATE -O1 -g1 ${sanitizers})
target_link_options(plesio_fuzz PRIVATE ${sanitizers})
target_link_libraries(plesio_fuzz PRIVATE plesio_unreached Iconv::Iconv ZLIB::ZLIB)
