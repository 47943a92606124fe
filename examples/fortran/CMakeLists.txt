# A project in Fortran alone that uses an installed Plesio.
cmake_minimum_required(VERSION 3.25)
project(FortranExample LANGUAGES Fortran)

find_package(Plesio 0.1 REQUIRED COMPONENTS fortran)

add_executable(lennard_jones lennard_jones.f90)
target_link_libraries(lennard_jones PRIVATE Plesio::fortran)
