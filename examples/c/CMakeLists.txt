# A project in C alone that uses an installed Plesio.
cmake_minimum_required(VERSION 3.25)
project(CExample LANGUAGES C)

find_package(Plesio 0.1 REQUIRED COMPONENTS c)

add_executable(neighbors main.c)
target_link_libraries(neighbors PRIVATE Plesio::c)
