add_executable(plesio_fortran_tests harness.f90 tests.f90)
target_link_libraries(plesio_fortran_tests PRIVATE Plesio::fortran)
# With the traps that Fortran programs often ask for.
target_compile_options(
  plesio_fortran_tests
  PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-O0 -std=f2018 -fcheck=bounds$<COMMA>pointer -ffp-contract=off
          -ffpe-trap=invalid$<COMMA>zero$<COMMA>overflow>)
plesio_run_tests(plesio_fortran_tests)
