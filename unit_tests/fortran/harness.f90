! Checks, seeded numbers, and arrays in the device's memory.
module harness
  use, intrinsic :: iso_c_binding
  use plesio
  implicit none

  integer :: stat
  character(len=200) :: errmsg
  integer(c_int64_t), private :: state = 1

  interface
    integer(c_int) function plesio_allocate(bytes, memory) bind(c)
      import
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: memory
    end function

    subroutine plesio_deallocate(memory) bind(c)
      import
      type(c_ptr), value :: memory
    end subroutine

    integer(c_int) function plesio_upload(device, host, bytes) bind(c)
      import
      type(c_ptr), value :: device, host
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function plesio_download(host, device, bytes) bind(c)
      import
      type(c_ptr), value :: host, device
      integer(c_size_t), value :: bytes
    end function
  end interface

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop 'failed: '//what
  end subroutine

  !> Of the latest call that was given `stat` and `errmsg`.
  subroutine expect_refusal(words)
    character(*), intent(in) :: words

    call expect(stat == plesio_bad_argument .and. index(errmsg, words) /= 0, &
                words//', but got '//trim(errmsg))
    errmsg = ''
  end subroutine

  !> Multiples of 1/256 below 1, so that their squared distances are exact in either precision.
  function random_points(dimensions, n) result(x)
    integer, intent(in) :: dimensions, n
    real(c_double) :: x(dimensions, n)
    integer :: c, i

    do i = 1, n
      do c = 1, dimensions
        state = mod(48271 * state, 2147483647_c_int64_t)
        x(c, i) = mod(state / 1024, 256_c_int64_t) / 256.0_c_double
      end do
    end do
  end function

  !> d2(j, i) is from a(:, i) to b(:, j); in the periodic unit cube, to its nearest image.
  function all_distances(a, b, is_periodic) result(d2)
    real(c_double), intent(in) :: a(:, :), b(:, :)
    logical, intent(in) :: is_periodic
    real(c_double) :: d2(size(b, 2), size(a, 2)), apart(size(a, 1))
    integer :: i, j

    do i = 1, size(a, 2)
      do j = 1, size(b, 2)
        apart = b(:, j) - a(:, i)
        if (is_periodic) apart = apart - anint(apart)
        d2(j, i) = sum(apart**2)
      end do
    end do
  end function

  type(c_ptr) function uploaded(host, bytes) result(device)
    type(c_ptr), intent(in) :: host
    integer(c_size_t), intent(in) :: bytes

    call expect(plesio_allocate(bytes, device) == plesio_ok, 'allocate')
    call expect(plesio_upload(device, host, bytes) == plesio_ok, 'upload')
  end function

  subroutine download(host, device, bytes)
    type(c_ptr), intent(in) :: host, device
    integer(c_size_t), intent(in) :: bytes

    call expect(plesio_download(host, device, bytes) == plesio_ok, 'download')
  end subroutine
end module
