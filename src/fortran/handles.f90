! The part of the module `plesio` that is the same in both precisions: handles and errors.
module plesio_handles
  use plesio_bindings
  implicit none

  real(c_double), parameter :: infinity = &
    transfer(int(z'7FF0000000000000', c_int64_t), 1.0_c_double)

  type :: plesio_point_index
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: plesio_neighbor_list
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: plesio_shape_index
    type(c_ptr) :: handle = c_null_ptr
    integer :: corners = 0 !< Of each shape. Boxes and spheres have none.
  end type

  !> Those of query q are the entries from offsets(q) to offsets(q + 1) - 1. Later searches reuse
  !> its storage.
  type :: plesio_matches
    integer(c_int64_t), pointer, contiguous :: offsets(:) => null()
    integer(c_int32_t), pointer, contiguous :: indices(:) => null()
    integer(c_int32_t), pointer, contiguous :: shifts(:, :) => null() !< Null in open space.
    type(c_matches) :: handle
  end type

  interface plesio_create
    module procedure create_point_index, create_neighbor_list, create_shape_index
  end interface

  interface plesio_destroy
    module procedure destroy_point_index, destroy_neighbor_list, destroy_shape_index, &
                     destroy_matches
  end interface

  interface plesio_overlaps
    module procedure own_overlaps
  end interface

contains

  !> `device` is the number of a GPU, from 0. Without it, Kokkos chooses.
  subroutine plesio_initialize(device, stat, errmsg)
    integer, intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call conclude(c_initialize(int(integer_or(device, -1), c_int)), stat, errmsg)
  end subroutine

  subroutine plesio_finalize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call conclude(c_finalize(), stat, errmsg)
  end subroutine

  subroutine create_point_index(index, device, stat, errmsg)
    type(plesio_point_index), intent(inout) :: index
    logical, intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call plesio_destroy(index)
    call conclude(c_point_index_create(place(device), index%handle), stat, errmsg)
  end subroutine

  subroutine create_shape_index(index, device, stat, errmsg)
    type(plesio_shape_index), intent(inout) :: index
    logical, intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call plesio_destroy(index)
    call conclude(c_shape_index_create(place(device), index%handle), stat, errmsg)
  end subroutine

  subroutine create_neighbor_list(list, cutoff, skin, relative_skin, radii, type_cutoffs, half, &
                                  strict, newton, sort_rows, device, stat, errmsg)
    type(plesio_neighbor_list), intent(inout) :: list
    real(c_double), intent(in), optional :: cutoff, skin, relative_skin
    integer(c_int), intent(in), optional :: radii
    real(c_double), intent(in), optional, contiguous, target :: type_cutoffs(:, :)
    logical, intent(in), optional :: half, strict, newton, sort_rows, device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_pair_options) :: options
    integer :: types
    integer(c_int) :: flags

    types = 0
    if (present(type_cutoffs)) types = size(type_cutoffs, 1)
    if (misfit('plesio_create: type_cutoffs', type_cutoffs, [types, types], stat, errmsg)) return
    if (present(cutoff)) options%cutoff = cutoff
    if (present(skin)) options%skin = skin
    if (present(relative_skin)) options%relative_skin = relative_skin
    if (present(radii)) options%radii = radii
    options%type_count = int(types, c_int)
    options%type_cutoffs = address(type_cutoffs)
    flags = place(device) + flag(half, flag_half) + flag(strict, flag_strict) + &
            flag(newton, flag_newton) + flag(sort_rows, flag_sort_rows)
    call plesio_destroy(list)
    call conclude(c_neighbor_list_create(options, flags, list%handle), stat, errmsg)
  end subroutine

  subroutine destroy_point_index(index)
    type(plesio_point_index), intent(inout) :: index

    call c_point_index_destroy(index%handle)
    index = plesio_point_index()
  end subroutine

  subroutine destroy_neighbor_list(list)
    type(plesio_neighbor_list), intent(inout) :: list

    call c_neighbor_list_destroy(list%handle)
    list = plesio_neighbor_list()
  end subroutine

  subroutine destroy_shape_index(index)
    type(plesio_shape_index), intent(inout) :: index

    call c_shape_index_destroy(index%handle)
    index = plesio_shape_index()
  end subroutine

  subroutine destroy_matches(matches)
    type(plesio_matches), intent(inout) :: matches

    call c_matches_free(matches%handle)
    call point_at_lists(matches)
  end subroutine

  !> The index's own shapes are the queries.
  subroutine own_overlaps(index, matches, exclude_self, half, stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    type(plesio_matches), intent(inout) :: matches
    logical, intent(in), optional :: exclude_self, half
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: flags

    flags = flag(exclude_self, flag_exclude_self) + flag(half, flag_half)
    call conclude(c_overlaps(index%handle, flags=flags, matches=matches%handle), stat, errmsg)
    call point_at_lists(matches)
  end subroutine

  subroutine point_at_lists(matches)
    type(plesio_matches), intent(inout) :: matches

    nullify (matches%offsets, matches%indices, matches%shifts)
    associate (lists => matches%handle)
      if (.not. c_associated(lists%offsets)) return
      call c_f_pointer(lists%offsets, matches%offsets, [lists%queries + 1])
      call c_f_pointer(lists%indices, matches%indices, [lists%count])
      if (c_associated(lists%shifts)) &
        call c_f_pointer(lists%shifts, matches%shifts, [3_c_int64_t, lists%count])
    end associate
  end subroutine

  !> Reports the status of a call to C, as `allocate` would.
  subroutine conclude(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(len=1024) :: message
    character(kind=c_char), pointer :: letters(:)
    integer :: i

    if (present(stat)) stat = status
    if (status == plesio_ok) return
    call c_f_pointer(c_message(), letters, [len(message)])
    message = ''
    do i = 1, len(message)
      if (letters(i) == c_null_char) exit
      message(i:i) = letters(i)
    end do
    call report(trim(message), present(stat), errmsg)
  end subroutine

  !> The same for a bad argument that only Fortran can see.
  subroutine refuse(message, stat, errmsg)
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (present(stat)) stat = plesio_bad_argument
    call report(message, present(stat), errmsg)
  end subroutine

  subroutine report(message, is_expected, errmsg)
    character(*), intent(in) :: message
    logical, intent(in) :: is_expected
    character(*), intent(inout), optional :: errmsg

    if (.not. is_expected) error stop message
    if (present(errmsg)) errmsg = message
  end subroutine

  !> Refuses an array that is present with other extents, and returns whether it did.
  logical function misfit(name, array, extents, stat, errmsg)
    character(*), intent(in) :: name
    type(*), intent(in), optional :: array(..)
    integer, intent(in) :: extents(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(len=40) :: given, wanted
    integer :: axis

    misfit = .false.
    if (.not. present(array)) return
    do axis = 1, size(extents)
      misfit = misfit .or. size(array, axis) /= extents(axis)
    end do
    if (.not. misfit) return
    write (given, '(*(i0, :, ", "))') shape(array)
    write (wanted, '(*(i0, :, ", "))') extents
    call refuse(name//' has the shape ('//trim(given)//'); it must be ('//trim(wanted)//')', &
                stat, errmsg)
  end function

  !> Null for an array that is absent or empty.
  type(c_ptr) function address(array)
    type(*), intent(in), optional, target :: array(..)

    address = c_null_ptr
    if (.not. present(array)) return
    if (size(array, kind=c_int64_t) /= 0) address = c_loc(array)
  end function

  pure integer(c_int) function flag(is_set, bit)
    logical, intent(in), optional :: is_set
    integer(c_int), intent(in) :: bit

    flag = 0
    if (present(is_set)) flag = merge(bit, 0_c_int, is_set)
  end function

  pure integer(c_int) function place(device)
    logical, intent(in), optional :: device

    place = flag_from_1 + flag(device, flag_device)
  end function

  pure integer(c_int) function search_flags(exclude_self, strict, squared, norm)
    logical, intent(in), optional :: exclude_self, strict, squared
    integer(c_int), intent(in), optional :: norm

    search_flags = flag(exclude_self, flag_exclude_self) + flag(strict, flag_strict) + &
                   flag(squared, flag_squared)
    if (present(norm)) search_flags = ior(search_flags, norm)
  end function

  pure real(c_double) function real_or(given, otherwise)
    real(c_double), intent(in), optional :: given
    real(c_double), intent(in) :: otherwise

    real_or = otherwise
    if (present(given)) real_or = given
  end function

  pure integer(c_int64_t) function integer_or(given, otherwise)
    integer, intent(in), optional :: given
    integer, intent(in) :: otherwise

    integer_or = otherwise
    if (present(given)) integer_or = given
  end function
end module
