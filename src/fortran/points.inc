! Point searches.

  subroutine build_points(index, x, cell, stat, errmsg)
    type(plesio_point_index), intent(inout) :: index
    real(wp), intent(in), contiguous, target :: x(:, :)
    type(plesio_cell), intent(in), optional :: cell
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call conclude(c_point_index_build(index%handle, points_of(x), cell), stat, errmsg)
  end subroutine

  !> k is the first extent of `indices`.
  subroutine knn(index, queries, indices, squared_distances, shifts, counts, max_radius, &
                 exclude_self, squared, norm, stat, errmsg)
    type(plesio_point_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: queries(:, :)
    integer(c_int32_t), intent(out), contiguous :: indices(:, :)
    real(wp), intent(out), optional, contiguous :: squared_distances(:, :)
    integer(c_int32_t), intent(out), optional, contiguous :: shifts(:, :, :), counts(:)
    real(c_double), intent(in), optional :: max_radius
    logical, intent(in), optional :: exclude_self, squared
    integer(c_int), intent(in), optional :: norm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: k, n

    k = size(indices, 1)
    n = size(queries, 2)
    if (misfit('plesio_knn: indices', indices, [k, n], stat, errmsg)) return
    if (misfit('plesio_knn: squared_distances', squared_distances, [k, n], stat, errmsg)) return
    if (misfit('plesio_knn: shifts', shifts, [3, k, n], stat, errmsg)) return
    if (misfit('plesio_knn: counts', counts, [n], stat, errmsg)) return
    call conclude(c_knn(index%handle, points_of(queries), int(k, c_int64_t), &
                        real_or(max_radius, infinity), &
                        search_flags(exclude_self, squared=squared, norm=norm), &
                        indices, squared_distances, shifts, counts), stat, errmsg)
  end subroutine

  subroutine knn_of_one(index, query, indices, squared_distances, shifts, max_radius, squared, &
                        norm, stat, errmsg)
    type(plesio_point_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: query(:)
    integer(c_int32_t), intent(out), contiguous :: indices(:)
    real(wp), intent(out), optional, contiguous :: squared_distances(:)
    integer(c_int32_t), intent(out), optional, contiguous :: shifts(:, :)
    real(c_double), intent(in), optional :: max_radius
    logical, intent(in), optional :: squared
    integer(c_int), intent(in), optional :: norm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_points) :: point
    integer :: k

    k = size(indices)
    if (misfit('plesio_knn: squared_distances', squared_distances, [k], stat, errmsg)) return
    if (misfit('plesio_knn: shifts', shifts, [3, k], stat, errmsg)) return
    point = c_points(address(query), 1, size(query, 1, c_int), real_bytes)
    call conclude(c_knn(index%handle, point, int(k, c_int64_t), real_or(max_radius, infinity), &
                        search_flags(squared=squared, norm=norm), &
                        indices, squared_distances, shifts), stat, errmsg)
  end subroutine

  subroutine radius_search(index, queries, matches, radius, radii, squared_distances, &
                           exclude_self, strict, squared, norm, stat, errmsg)
    type(plesio_point_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: queries(:, :)
    type(plesio_matches), intent(inout) :: matches
    real(c_double), intent(in), optional :: radius
    real(wp), intent(in), optional, contiguous :: radii(:)
    real(wp), pointer, contiguous, intent(out), optional :: squared_distances(:)
    logical, intent(in), optional :: exclude_self, strict, squared
    integer(c_int), intent(in), optional :: norm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (bad_radii('plesio_radius_search', size(queries, 2), radius, radii, stat, errmsg)) return
    call conclude(c_radius_search(index%handle, points_of(queries), real_or(radius, infinity), &
                                  radii, search_flags(exclude_self, strict, squared, norm), &
                                  matches%handle), stat, errmsg)
    call point_at_results(matches, squared_distances)
  end subroutine

  subroutine count_matches(index, queries, counts, radius, radii, exclude_self, strict, squared, &
                           norm, stat, errmsg)
    type(plesio_point_index), intent(in) :: index
    real(wp), intent(in), contiguous, target :: queries(:, :)
    integer(c_int32_t), intent(out), contiguous :: counts(:)
    real(c_double), intent(in), optional :: radius
    real(wp), intent(in), optional, contiguous :: radii(:)
    logical, intent(in), optional :: exclude_self, strict, squared
    integer(c_int), intent(in), optional :: norm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (bad_radii('plesio_count', size(queries, 2), radius, radii, stat, errmsg)) return
    if (misfit('plesio_count: counts', counts, [size(queries, 2)], stat, errmsg)) return
    call conclude(c_count(index%handle, points_of(queries), real_or(radius, infinity), radii, &
                          search_flags(exclude_self, strict, squared, norm), counts), stat, errmsg)
  end subroutine

  logical function bad_radii(name, queries, radius, radii, stat, errmsg)
    character(*), intent(in) :: name
    integer, intent(in) :: queries
    real(c_double), intent(in), optional :: radius
    real(wp), intent(in), optional :: radii(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    bad_radii = present(radius) .eqv. present(radii)
    if (bad_radii) then
      call refuse(name//': give either radius or radii', stat, errmsg)
    else
      bad_radii = misfit(name//': radii', radii, [queries], stat, errmsg)
    end if
  end function
