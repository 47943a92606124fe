# From the GPUs that a build is for to the code that nvcc makes. As in CMake, 86-real is machine
# code, which also runs on 8.7 and 8.9; 86-virtual is PTX, which any later GPU compiles; 86 is both.

# Replaces `native`, `all` or `all-major` in a variable by a list whose last entry keeps its PTX.
# `local` is the machine's GPUs as CMake reports them. Without any, `native` means `all`.
function(plesio_expand_architectures variable local toolkit_version)
  if(${variable} STREQUAL "native" AND local MATCHES "^[0-9]")
    set(architectures ${local})
    list(SORT architectures COMPARE NATURAL)
  elseif(${variable} MATCHES "^(native|all|all-major)$")
    set(architectures 75-real 80-real 86-real 90-real)
    if(toolkit_version VERSION_GREATER_EQUAL 12.8)
      list(APPEND architectures 100-real 120-real)
    endif()
  else()
    return()
  endif()
  string(REGEX REPLACE "-real$" "" architectures "${architectures}")
  set(${variable} "${architectures}" PARENT_SCOPE)
endfunction()

# Makes `result` the code for the architectures that follow, and names those that get none.
function(plesio_adapt_architectures result too_old)
  set(architectures ${ARGN})
  set(old ${ARGN})
  list(FILTER old INCLUDE REGEX "^([1-6][0-9]|7[0-4])(-|$)")
  list(REMOVE_ITEM architectures ${old})

  # Code for 8.0 and 9.0 compares candidates as doubles, which is slow on consumer cards. So those
  # get 8.6's, whether they would have run 8.0's or compiled the PTX of either.
  list(TRANSFORM architectures REPLACE "^80(.*)$" "80\\1;86\\1")
  list(TRANSFORM architectures REPLACE "^90$" "90-real;86-virtual")
  list(TRANSFORM architectures REPLACE "^90-virtual$" "86-virtual")
  # Hopper's warpgroup products exist only in 90a, whose code runs on nothing else.
  list(TRANSFORM architectures REPLACE "^90-real$" "90a-real")

  list(REMOVE_DUPLICATES architectures)
  set(${result} "${architectures}" PARENT_SCOPE)
  list(JOIN old ", " old)
  set(${too_old} "${old}" PARENT_SCOPE)
endfunction()
