plesio_add_example(sph_density sph_density.cpp)

add_library(example_configuration OBJECT configuration.cpp)
target_link_libraries(example_configuration PRIVATE Plesio::plesio)
plesio_add_example(lennard_jones lennard_jones.cpp)
target_link_libraries(example_lennard_jones PRIVATE example_configuration)

# For its first reference configuration, NIST publishes U = -4351.5 and W = -568.67.
set(nist_file $ENV{PLESIO_DATA_DIR}/atoms/nist_lj_1.xyz)
if(EXISTS ${nist_file})
  add_test(NAME example.nist COMMAND example_lennard_jones ${nist_file})
  set_tests_properties(example.nist PROPERTIES PASS_REGULAR_EXPRESSION
                                               "U = -4351\\.5[0-4][0-9]*\nW = -568\\.66[5-9]")
endif()
