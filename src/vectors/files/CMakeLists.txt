target_sources(plesio_plain PRIVATE faiss_reader.cpp faiss_writer.cpp images.cpp plesio_format.cpp
                                    streams.cpp transfer.cpp)

find_package(ZLIB 1.2.9 QUIET)
if(NOT ZLIB_FOUND)
  message(FATAL_ERROR "Plesio needs zlib 1.2.9 or later (Debian: zlib1g-dev). "
                      "Install it, or name its prefix in ZLIB_ROOT.")
endif()
target_link_libraries(plesio_plain PRIVATE ZLIB::ZLIB)
target_link_libraries(plesio PRIVATE ZLIB::ZLIB)
