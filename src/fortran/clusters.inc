! Clusters. Groups count from 1, and noise is 0.

  subroutine friends_of_friends(x, link, labels, groups, cell, squared, device, stat, errmsg)
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(c_double), intent(in) :: link
    integer(c_int32_t), intent(out), contiguous :: labels(:)
    integer, intent(out), optional :: groups
    type(plesio_cell), intent(in), optional :: cell
    logical, intent(in), optional :: squared, device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: found

    if (misfit('plesio_friends_of_friends: labels', labels, [size(x, 2)], stat, errmsg)) return
    call conclude(c_friends_of_friends(points_of(x), cell, link, &
                                       place(device) + flag(squared, flag_squared), labels, &
                                       found), stat, errmsg)
    if (present(groups)) groups = found
  end subroutine

  subroutine dbscan(x, radius, min_points, labels, groups, is_core, cell, squared, device, stat, &
                    errmsg)
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(c_double), intent(in) :: radius
    integer, intent(in) :: min_points
    integer(c_int32_t), intent(out), contiguous :: labels(:)
    integer, intent(out), optional :: groups
    logical(c_bool), intent(out), optional, contiguous :: is_core(:)
    type(plesio_cell), intent(in), optional :: cell
    logical, intent(in), optional :: squared, device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: found

    if (misfit('plesio_dbscan: labels', labels, [size(x, 2)], stat, errmsg)) return
    if (misfit('plesio_dbscan: is_core', is_core, [size(x, 2)], stat, errmsg)) return
    call conclude(c_dbscan(points_of(x), cell, radius, int(min_points, c_int64_t), &
                           place(device) + flag(squared, flag_squared), labels, is_core, found), &
                  stat, errmsg)
    if (present(groups)) groups = found
  end subroutine

  !> `min_points` defaults to `min_cluster_size`.
  subroutine hdbscan(x, min_cluster_size, labels, groups, probabilities, min_points, cell, device, &
                     stat, errmsg)
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer, intent(in) :: min_cluster_size
    integer(c_int32_t), intent(out), contiguous :: labels(:)
    integer, intent(out), optional :: groups
    real(c_float), intent(out), optional, contiguous :: probabilities(:)
    integer, intent(in), optional :: min_points
    type(plesio_cell), intent(in), optional :: cell
    logical, intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: found

    if (misfit('plesio_hdbscan: labels', labels, [size(x, 2)], stat, errmsg)) return
    if (misfit('plesio_hdbscan: probabilities', probabilities, [size(x, 2)], stat, errmsg)) return
    call conclude(c_hdbscan(points_of(x), cell, int(min_cluster_size, c_int64_t), &
                            integer_or(min_points, min_cluster_size), place(device), labels, &
                            probabilities, found), stat, errmsg)
    if (present(groups)) groups = found
  end subroutine

  !> `edges` is (2, n - 1). Points that are not finite leave fewer edges than that.
  subroutine spanning_tree(x, edges, squared_lengths, edge_count, min_points, cell, device, stat, &
                           errmsg)
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer(c_int32_t), intent(out), contiguous :: edges(:, :)
    real(wp), intent(out), optional, contiguous :: squared_lengths(:)
    integer, intent(out), optional :: edge_count
    integer, intent(in), optional :: min_points
    type(plesio_cell), intent(in), optional :: cell
    logical, intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: found
    integer :: n

    n = max(size(x, 2) - 1, 0)
    if (misfit('plesio_spanning_tree: edges', edges, [2, n], stat, errmsg)) return
    if (misfit('plesio_spanning_tree: squared_lengths', squared_lengths, [n], stat, errmsg)) return
    call conclude(c_spanning_tree(points_of(x), cell, integer_or(min_points, 1), place(device), &
                                  edges, squared_lengths, found), stat, errmsg)
    if (present(edge_count)) edge_count = found
  end subroutine

  !> Without `queries`, each pair of points counts once.
  subroutine pair_histogram(x, edges, counts, queries, cell, squared, device, stat, errmsg)
    real(wp), intent(in), contiguous, target :: x(:, :)
    real(c_double), intent(in), contiguous :: edges(:)
    integer(c_int64_t), intent(out), contiguous :: counts(:)
    real(wp), intent(in), optional, contiguous, target :: queries(:, :)
    type(plesio_cell), intent(in), optional :: cell
    logical, intent(in), optional :: squared, device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_points), allocatable :: others ! Absent unless it is allocated.

    if (misfit('plesio_pair_histogram: edges', edges, [size(counts) + 1], stat, errmsg)) return
    if (present(queries)) others = points_of(queries)
    call conclude(c_pair_histogram(points_of(x), others, cell, edges, size(counts, 1, c_int64_t), &
                                   place(device) + flag(squared, flag_squared), counts), &
                  stat, errmsg)
  end subroutine
