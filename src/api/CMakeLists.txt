target_sources(plesio_plain PRIVATE clusters/checks.cpp edges/checks.cpp points/checks.cpp
                                    points/tuning.cpp sampling/checks.cpp shapes/checks.cpp
                                    shapes/stored.cpp)
foreach(topic clusters edges pairs points sampling shapes vectors)
  target_sources(plesio PRIVATE portable/${topic}.cpp)
  if(PLESIO_ENABLE_NATIVE)
    target_sources(plesio_native PRIVATE cuda/${topic}.cu)
  endif()
endforeach()
