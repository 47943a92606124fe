! The body of a module with all calls for reals of the kind `wp`.
  use plesio_handles
  implicit none
  private

  public :: plesio_orthorhombic, plesio_build, plesio_knn, plesio_radius_search, plesio_count, &
    plesio_neighbor_rows, plesio_neighbor_pairs, plesio_refit, plesio_closest, plesio_locate, &
    plesio_cast, plesio_overlaps, plesio_contains, plesio_signed_distance, plesio_winding_number, &
    plesio_friends_of_friends, plesio_dbscan, plesio_hdbscan, plesio_spanning_tree, &
    plesio_pair_histogram

  integer(c_int), parameter :: real_bytes = storage_size(1.0_wp) / 8

  interface plesio_orthorhombic
    module procedure orthorhombic
  end interface
  interface plesio_build
    module procedure build_points, build_shapes
  end interface
  interface plesio_knn
    module procedure knn, knn_of_one
  end interface
  interface plesio_radius_search
    module procedure radius_search
  end interface
  interface plesio_count
    module procedure count_matches
  end interface
  interface plesio_neighbor_rows
    module procedure neighbor_rows
  end interface
  interface plesio_neighbor_pairs
    module procedure neighbor_pairs
  end interface
  interface plesio_refit
    module procedure refit
  end interface
  interface plesio_closest
    module procedure closest
  end interface
  interface plesio_locate
    module procedure locate
  end interface
  interface plesio_cast
    module procedure cast, cast_all
  end interface
  interface plesio_overlaps
    module procedure overlaps
  end interface
  interface plesio_contains
    module procedure is_inside
  end interface
  interface plesio_signed_distance
    module procedure signed_distance
  end interface
  interface plesio_winding_number
    module procedure winding_number
  end interface
  interface plesio_friends_of_friends
    module procedure friends_of_friends
  end interface
  interface plesio_dbscan
    module procedure dbscan
  end interface
  interface plesio_hdbscan
    module procedure hdbscan
  end interface
  interface plesio_spanning_tree
    module procedure spanning_tree
  end interface
  interface plesio_pair_histogram
    module procedure pair_histogram
  end interface

contains

  !> Periodic along as many axes as there are sides.
  pure type(plesio_cell) function orthorhombic(sides) result(cell)
    real(wp), intent(in) :: sides(:)
    integer :: axis

    cell = plesio_cell(periodic=.false.)
    do axis = 1, min(size(sides), 3)
      cell%vectors(axis, axis) = sides(axis)
      cell%periodic(axis) = .true.
    end do
  end function

  type(c_points) function points_of(x)
    real(wp), intent(in), contiguous, target :: x(:, :)

    points_of = c_points(address(x), size(x, 2, c_int64_t), size(x, 1, c_int), real_bytes)
  end function

  !> Also points at their squared distances, or t.
  subroutine point_at_results(matches, values)
    type(plesio_matches), intent(inout) :: matches
    real(wp), pointer, contiguous, intent(out), optional :: values(:)

    call point_at_lists(matches)
    if (.not. present(values)) return
    nullify (values)
    if (c_associated(matches%handle%values)) &
      call c_f_pointer(matches%handle%values, values, [matches%handle%count])
  end subroutine

  include 'points.inc'
  include 'pairs.inc'
  include 'shapes.inc'
  include 'clusters.inc'
