! Neighbor lists. The pointers that they return last until the next call on the list.

  !> The stored neighbors of particle i are indices(offsets(i):offsets(i + 1) - 1).
  subroutine neighbor_rows(list, x, offsets, indices, builds, cell, ghosts, radii, types, ids, &
                           molecules, excluded, stat, errmsg)
    type(plesio_neighbor_list), intent(inout) :: list
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer(c_int64_t), pointer, contiguous, intent(out) :: offsets(:)
    integer(c_int32_t), pointer, contiguous, intent(out) :: indices(:)
    integer, intent(out), optional :: builds
    type(plesio_cell), intent(in), optional, target :: cell
    integer, intent(in), optional :: ghosts
    real(wp), intent(in), optional, contiguous, target :: radii(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: types(:), molecules(:)
    integer(c_int64_t), intent(in), optional, contiguous, target :: ids(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: excluded(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_particles) :: particles
    type(c_rows) :: rows
    integer(c_int) :: status

    nullify (offsets, indices)
    if (bad_particles('plesio_neighbor_rows', particles, x, cell, ghosts, radii, types, ids, &
                      molecules, excluded, stat, errmsg)) return
    status = c_neighbor_rows(list%handle, particles, rows)
    call conclude(status, stat, errmsg)
    if (status /= plesio_ok) return
    call c_f_pointer(rows%offsets, offsets, [rows%rows + 1])
    call c_f_pointer(rows%indices, indices, [rows%count])
    if (present(builds)) builds = int(rows%builds)
  end subroutine

  subroutine neighbor_pairs(list, x, i, j, shifts, displacements, squared_distances, cell, &
                            ghosts, radii, types, ids, molecules, excluded, stat, errmsg)
    type(plesio_neighbor_list), intent(inout) :: list
    real(wp), intent(in), contiguous, target :: x(:, :)
    integer(c_int64_t), pointer, contiguous, intent(out), optional :: i(:), j(:), shifts(:, :)
    real(wp), pointer, contiguous, intent(out), optional :: displacements(:, :)
    real(wp), pointer, contiguous, intent(out), optional :: squared_distances(:)
    type(plesio_cell), intent(in), optional, target :: cell
    integer, intent(in), optional :: ghosts
    real(wp), intent(in), optional, contiguous, target :: radii(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: types(:), molecules(:)
    integer(c_int64_t), intent(in), optional, contiguous, target :: ids(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: excluded(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_particles) :: particles
    type(c_pairs) :: pairs
    integer(c_int) :: status
    integer(c_int64_t) :: by_axis(2)

    if (bad_particles('plesio_neighbor_pairs', particles, x, cell, ghosts, radii, types, ids, &
                      molecules, excluded, stat, errmsg)) return
    status = c_neighbor_pairs(list%handle, particles, pairs)
    call conclude(status, stat, errmsg)
    if (status /= plesio_ok) return
    by_axis = [size(x, 1, c_int64_t), pairs%count]
    if (present(i)) call c_f_pointer(pairs%i, i, [pairs%count])
    if (present(j)) call c_f_pointer(pairs%j, j, [pairs%count])
    if (present(shifts)) call c_f_pointer(pairs%shifts, shifts, by_axis)
    if (present(displacements)) call c_f_pointer(pairs%displacements, displacements, by_axis)
    if (present(squared_distances)) &
      call c_f_pointer(pairs%squared_distances, squared_distances, [pairs%count])
  end subroutine

  !> Fills `particles`, or refuses an array and returns true.
  logical function bad_particles(name, particles, x, cell, ghosts, radii, types, ids, molecules, &
                                 excluded, stat, errmsg)
    character(*), intent(in) :: name
    type(c_particles), intent(out) :: particles
    real(wp), intent(in), contiguous, target :: x(:, :)
    type(plesio_cell), intent(in), optional, target :: cell
    integer, intent(in), optional :: ghosts
    real(wp), intent(in), optional, contiguous, target :: radii(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: types(:), molecules(:)
    integer(c_int64_t), intent(in), optional, contiguous, target :: ids(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: excluded(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: n, exclusions

    n = size(x, 2)
    exclusions = 0
    if (present(excluded)) exclusions = size(excluded, 2)
    bad_particles = .true.
    if (misfit(name//': radii', radii, [n], stat, errmsg)) return
    if (misfit(name//': types', types, [n], stat, errmsg)) return
    if (misfit(name//': ids', ids, [n], stat, errmsg)) return
    if (misfit(name//': molecules', molecules, [n], stat, errmsg)) return
    if (misfit(name//': excluded', excluded, [2, exclusions], stat, errmsg)) return
    bad_particles = .false.
    particles = c_particles(points_of(x), c_null_ptr, integer_or(ghosts, 0), address(radii), &
                            address(types), address(ids), address(molecules), address(excluded), &
                            exclusions)
    if (present(cell)) particles%cell = c_loc(cell)
  end function
