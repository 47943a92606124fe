# A project of your own that uses Plesio: installed, or from the checkout in PLESIO_CHECKOUT.
cmake_minimum_required(VERSION 3.25)
project(Outside LANGUAGES CXX)

if(PLESIO_CHECKOUT)
  add_subdirectory(${PLESIO_CHECKOUT} plesio)
else()
  find_package(Plesio 0.1 REQUIRED)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE Plesio::plesio)
