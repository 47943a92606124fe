! Shapes. They are `x` with one of three: the `high` corners of boxes, the `radii` of spheres, or
! the 2, 3 or 4 `corners` of each segment, triangle or tetrahedron.

  subroutine build_shapes(index, x, high, radii, corners, cell, stat, errmsg)
    type(plesio_shape_index), intent(inout) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(wp), intent(in), optional, contiguous, target :: high(:, :), radii(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: corners(:, :)
    type(plesio_cell), intent(in), optional :: cell
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_shapes) :: shapes
    integer(c_int) :: status

    if (bad_shapes('plesio_build', shapes, x, high, radii, corners, stat, errmsg)) return
    status = c_shape_index_build(index%handle, shapes, cell)
    if (status == plesio_ok) index%corners = merge(shapes%kind, 0_c_int, present(corners))
    call conclude(status, stat, errmsg)
  end subroutine

  subroutine refit(index, x, high, radii, corners, stat, errmsg)
    type(plesio_shape_index), intent(inout) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(wp), intent(in), optional, contiguous, target :: high(:, :), radii(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: corners(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_shapes) :: shapes

    if (bad_shapes('plesio_refit', shapes, x, high, radii, corners, stat, errmsg)) return
    call conclude(c_shape_index_refit(index%handle, shapes), stat, errmsg)
  end subroutine

  subroutine overlaps(index, x, matches, high, radii, corners, exclude_self, stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    type(plesio_matches), intent(inout) :: matches
    real(wp), intent(in), optional, contiguous, target :: high(:, :), radii(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: corners(:, :)
    logical, intent(in), optional :: exclude_self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_shapes) :: shapes

    if (bad_shapes('plesio_overlaps', shapes, x, high, radii, corners, stat, errmsg)) return
    call conclude(c_overlaps(index%handle, shapes, flag(exclude_self, flag_exclude_self), &
                             matches%handle), stat, errmsg)
    call point_at_lists(matches)
  end subroutine

  !> Fills `shapes`, or refuses an array and returns true.
  logical function bad_shapes(name, shapes, x, high, radii, corners, stat, errmsg)
    character(*), intent(in) :: name
    type(c_shapes), intent(out) :: shapes
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(wp), intent(in), optional, contiguous, target :: high(:, :), radii(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: corners(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    shapes = c_shapes(merge(kind_spheres, kind_boxes, present(radii)), points_of(x), &
                      address(high), address(radii), address(corners), 0)
    bad_shapes = .true.
    if (count([present(high), present(radii), present(corners)]) /= 1) then
      call refuse(name//': give one of high, radii and corners', stat, errmsg)
      return
    end if
    if (misfit(name//': high', high, shape(x), stat, errmsg)) return
    if (misfit(name//': radii', radii, [size(x, 2)], stat, errmsg)) return
    if (present(corners)) then
      shapes%kind = size(corners, 1, c_int) ! A simplex's kind is its number of corners.
      shapes%count = size(corners, 2, c_int64_t)
      if (shapes%kind < kind_segments .or. shapes%kind > kind_tetrahedra) then
        call refuse(name//': the first extent of corners must be 2, 3 or 4', stat, errmsg)
        return
      end if
    end if
    bad_shapes = .false.
  end function

  subroutine closest(index, x, indices, squared_distances, points, weights, shifts, max_radius, &
                     stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer(c_int32_t), intent(out), contiguous :: indices(:)
    real(wp), intent(out), optional, contiguous :: squared_distances(:), points(:, :), weights(:, :)
    integer(c_int32_t), intent(out), optional, contiguous :: shifts(:, :)
    real(c_double), intent(in), optional :: max_radius
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: n

    n = size(x, 2)
    if (misfit('plesio_closest: indices', indices, [n], stat, errmsg)) return
    if (misfit('plesio_closest: squared_distances', squared_distances, [n], stat, errmsg)) return
    if (misfit('plesio_closest: points', points, shape(x), stat, errmsg)) return
    if (misfit('plesio_closest: weights', weights, [index%corners, n], stat, errmsg)) return
    if (misfit('plesio_closest: shifts', shifts, [3, n], stat, errmsg)) return
    call conclude(c_closest(index%handle, points_of(x), real_or(max_radius, infinity), indices, &
                            squared_distances, points, weights, shifts), stat, errmsg)
  end subroutine

  subroutine locate(index, x, indices, weights, shifts, stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer(c_int32_t), intent(out), contiguous :: indices(:)
    real(wp), intent(out), optional, contiguous :: weights(:, :)
    integer(c_int32_t), intent(out), optional, contiguous :: shifts(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: n

    n = size(x, 2)
    if (misfit('plesio_locate: indices', indices, [n], stat, errmsg)) return
    if (misfit('plesio_locate: weights', weights, [index%corners, n], stat, errmsg)) return
    if (misfit('plesio_locate: shifts', shifts, [3, n], stat, errmsg)) return
    call conclude(c_locate(index%handle, points_of(x), indices, weights, shifts), stat, errmsg)
  end subroutine

  subroutine cast(index, origins, directions, indices, t, weights, t_min, t_max, any_hit, stat, &
                  errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: origins(:, :), directions(:, :)
    integer(c_int32_t), intent(out), contiguous :: indices(:)
    real(wp), intent(out), optional, contiguous :: t(:), weights(:, :)
    real(c_double), intent(in), optional :: t_min, t_max
    logical, intent(in), optional :: any_hit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: n

    n = size(origins, 2)
    if (misfit('plesio_cast: indices', indices, [n], stat, errmsg)) return
    if (misfit('plesio_cast: t', t, [n], stat, errmsg)) return
    if (misfit('plesio_cast: weights', weights, [index%corners, n], stat, errmsg)) return
    call conclude(c_cast(index%handle, points_of(origins), points_of(directions), &
                         real_or(t_min, 0.0_c_double), real_or(t_max, infinity), &
                         flag(any_hit, flag_any_hit), indices, t, weights), stat, errmsg)
  end subroutine

  subroutine cast_all(index, origins, directions, matches, t, t_min, t_max, stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: origins(:, :), directions(:, :)
    type(plesio_matches), intent(inout) :: matches
    real(wp), pointer, contiguous, intent(out), optional :: t(:)
    real(c_double), intent(in), optional :: t_min, t_max
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call conclude(c_cast_all(index%handle, points_of(origins), points_of(directions), &
                             real_or(t_min, 0.0_c_double), real_or(t_max, infinity), &
                             matches%handle), stat, errmsg)
    call point_at_results(matches, t)
  end subroutine

  subroutine is_inside(index, x, inside, stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    logical(c_bool), intent(out), contiguous :: inside(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (misfit('plesio_contains: inside', inside, [size(x, 2)], stat, errmsg)) return
    call conclude(c_contains(index%handle, points_of(x), inside), stat, errmsg)
  end subroutine

  subroutine signed_distance(index, x, distances, stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(wp), intent(out), contiguous :: distances(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (misfit('plesio_signed_distance: distances', distances, [size(x, 2)], stat, errmsg)) return
    call conclude(c_signed_distance(index%handle, points_of(x), distances), stat, errmsg)
  end subroutine

  subroutine winding_number(index, x, numbers, stat, errmsg)
    type(plesio_shape_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(wp), intent(out), contiguous :: numbers(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (misfit('plesio_winding_number: numbers', numbers, [size(x, 2)], stat, errmsg)) return
    call conclude(c_winding_number(index%handle, points_of(x), numbers), stat, errmsg)
  end subroutine
