! Plesio for Fortran 2018. Points are x(dimensions, n), in either precision, and indices count from
! 1. A call that fails sets `stat` and `errmsg`, or without `stat` stops the program.

module plesio_real32
  use, intrinsic :: iso_c_binding, only: wp => c_float
  include 'calls.inc'
end module

module plesio_real64
  use, intrinsic :: iso_c_binding, only: wp => c_double
  include 'calls.inc'
end module

module plesio
  use plesio_handles, only: plesio_initialize, plesio_finalize, plesio_has_gpu, &
    plesio_create, plesio_destroy, plesio_overlaps, &
    plesio_point_index, plesio_neighbor_list, plesio_shape_index, plesio_matches, plesio_cell, &
    plesio_ok, plesio_bad_argument, plesio_bad_state, plesio_out_of_memory, plesio_failed, &
    plesio_l1, plesio_linf, plesio_radii_sum, plesio_radii_larger, plesio_radii_own
  use plesio_real32
  use plesio_real64
  implicit none
end module
