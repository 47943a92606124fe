! plesio.h, as Fortran sees it.
module plesio_bindings
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: plesio_ok, plesio_bad_argument, plesio_bad_state, plesio_out_of_memory, &
                  plesio_failed
  end enum

  enum, bind(c)
    enumerator :: flag_device = 1, flag_from_1 = 2, flag_exclude_self = 4, flag_strict = 8, &
                  flag_squared = 16, plesio_l1 = 32, plesio_linf = 64, flag_half = 128, &
                  flag_newton = 256, flag_sort_rows = 512, flag_any_hit = 1024
  end enum

  enum, bind(c)
    enumerator :: plesio_radii_sum = 1, plesio_radii_larger, plesio_radii_own
  end enum

  enum, bind(c)
    enumerator :: kind_boxes, kind_spheres, kind_segments, kind_triangles, kind_tetrahedra
  end enum

  !> The columns of `vectors` are a, b and c.
  type, bind(c) :: plesio_cell
    real(c_double) :: vectors(3, 3) = 0
    logical(c_bool) :: periodic(3) = .true.
  end type

  type, bind(c) :: c_points
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: count = 0
    integer(c_int) :: dimensions = 0, precision = 0
    integer(c_int64_t) :: stride = 0
  end type

  type, bind(c) :: c_matches
    integer(c_int64_t) :: queries = 0, count = 0
    type(c_ptr) :: offsets = c_null_ptr, indices = c_null_ptr, values = c_null_ptr
    type(c_ptr) :: shifts = c_null_ptr, storage = c_null_ptr
  end type

  type, bind(c) :: c_pair_options
    real(c_double) :: cutoff = 0, skin = 0, relative_skin = 0
    integer(c_int) :: radii = 0, type_count = 0
    type(c_ptr) :: type_cutoffs = c_null_ptr
  end type

  type, bind(c) :: c_particles
    type(c_points) :: positions
    type(c_ptr) :: cell = c_null_ptr
    integer(c_int64_t) :: ghosts = 0
    type(c_ptr) :: radii, types, ids, molecules, excluded
    integer(c_int64_t) :: excluded_count = 0
  end type

  type, bind(c) :: c_rows
    integer(c_int64_t) :: rows, count
    type(c_ptr) :: offsets, indices
    integer(c_int64_t) :: builds
  end type

  type, bind(c) :: c_pairs
    integer(c_int64_t) :: count
    type(c_ptr) :: i, j, shifts, displacements, squared_distances
  end type

  type, bind(c) :: c_shapes
    integer(c_int) :: kind
    type(c_points) :: points
    type(c_ptr) :: high, radii, corners
    integer(c_int64_t) :: count
  end type

  interface
    type(c_ptr) function c_message() bind(c, name='plesio_message')
      import
    end function

    logical(c_bool) function plesio_has_gpu() bind(c)
      import
    end function

    integer(c_int) function c_initialize(device) bind(c, name='plesio_initialize')
      import
      integer(c_int), value :: device
    end function

    integer(c_int) function c_finalize() bind(c, name='plesio_finalize')
      import
    end function

    subroutine c_matches_free(matches) bind(c, name='plesio_matches_free')
      import
      type(c_matches), intent(inout) :: matches
    end subroutine

    integer(c_int) function c_point_index_create(flags, index) &
        bind(c, name='plesio_point_index_create')
      import
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: index
    end function

    subroutine c_point_index_destroy(index) bind(c, name='plesio_point_index_destroy')
      import
      type(c_ptr), value :: index
    end subroutine

    integer(c_int) function c_point_index_build(index, points, cell) &
        bind(c, name='plesio_point_index_build')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: points
      type(plesio_cell), intent(in), optional :: cell
    end function

    integer(c_int) function c_knn(index, queries, k, max_radius, flags, indices, &
        squared_distances, shifts, counts) bind(c, name='plesio_knn')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: queries
      integer(c_int64_t), value :: k
      real(c_double), value :: max_radius
      integer(c_int), value :: flags
      type(*) :: indices(*)
      type(*), optional :: squared_distances(*), shifts(*), counts(*)
    end function

    integer(c_int) function c_radius_search(index, queries, radius, radii, flags, matches) &
        bind(c, name='plesio_radius_search')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: queries
      real(c_double), value :: radius
      type(*), optional :: radii(*)
      integer(c_int), value :: flags
      type(c_matches), intent(inout) :: matches
    end function

    integer(c_int) function c_count(index, queries, radius, radii, flags, counts) &
        bind(c, name='plesio_count')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: queries
      real(c_double), value :: radius
      type(*), optional :: radii(*)
      integer(c_int), value :: flags
      type(*) :: counts(*)
    end function

    integer(c_int) function c_neighbor_list_create(options, flags, list) &
        bind(c, name='plesio_neighbor_list_create')
      import
      type(c_pair_options), intent(in) :: options
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: list
    end function

    subroutine c_neighbor_list_destroy(list) bind(c, name='plesio_neighbor_list_destroy')
      import
      type(c_ptr), value :: list
    end subroutine

    integer(c_int) function c_neighbor_rows(list, particles, rows) &
        bind(c, name='plesio_neighbor_rows')
      import
      type(c_ptr), value :: list
      type(c_particles), intent(in) :: particles
      type(c_rows), intent(out) :: rows
    end function

    integer(c_int) function c_neighbor_pairs(list, particles, pairs) &
        bind(c, name='plesio_neighbor_pairs')
      import
      type(c_ptr), value :: list
      type(c_particles), intent(in) :: particles
      type(c_pairs), intent(out) :: pairs
    end function

    integer(c_int) function c_shape_index_create(flags, index) &
        bind(c, name='plesio_shape_index_create')
      import
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: index
    end function

    subroutine c_shape_index_destroy(index) bind(c, name='plesio_shape_index_destroy')
      import
      type(c_ptr), value :: index
    end subroutine

    integer(c_int) function c_shape_index_build(index, shapes, cell) &
        bind(c, name='plesio_shape_index_build')
      import
      type(c_ptr), value :: index
      type(c_shapes), intent(in) :: shapes
      type(plesio_cell), intent(in), optional :: cell
    end function

    integer(c_int) function c_shape_index_refit(index, shapes) &
        bind(c, name='plesio_shape_index_refit')
      import
      type(c_ptr), value :: index
      type(c_shapes), intent(in) :: shapes
    end function

    integer(c_int) function c_closest(index, points, max_radius, indices, squared_distances, &
        closest_points, weights, shifts) bind(c, name='plesio_closest')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: points
      real(c_double), value :: max_radius
      type(*) :: indices(*)
      type(*), optional :: squared_distances(*), closest_points(*), weights(*), shifts(*)
    end function

    integer(c_int) function c_locate(index, points, indices, weights, shifts) &
        bind(c, name='plesio_locate')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: points
      type(*) :: indices(*)
      type(*), optional :: weights(*), shifts(*)
    end function

    integer(c_int) function c_cast(index, origins, directions, t_min, t_max, flags, indices, t, &
        weights) bind(c, name='plesio_cast')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: origins, directions
      real(c_double), value :: t_min, t_max
      integer(c_int), value :: flags
      type(*) :: indices(*)
      type(*), optional :: t(*), weights(*)
    end function

    integer(c_int) function c_cast_all(index, origins, directions, t_min, t_max, matches) &
        bind(c, name='plesio_cast_all')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: origins, directions
      real(c_double), value :: t_min, t_max
      type(c_matches), intent(inout) :: matches
    end function

    integer(c_int) function c_overlaps(index, queries, flags, matches) &
        bind(c, name='plesio_overlaps')
      import
      type(c_ptr), value :: index
      type(c_shapes), intent(in), optional :: queries
      integer(c_int), value :: flags
      type(c_matches), intent(inout) :: matches
    end function

    integer(c_int) function c_contains(index, points, inside) bind(c, name='plesio_contains')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: points
      type(*) :: inside(*)
    end function

    integer(c_int) function c_signed_distance(index, points, distances) &
        bind(c, name='plesio_signed_distance')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: points
      type(*) :: distances(*)
    end function

    integer(c_int) function c_winding_number(index, points, numbers) &
        bind(c, name='plesio_winding_number')
      import
      type(c_ptr), value :: index
      type(c_points), intent(in) :: points
      type(*) :: numbers(*)
    end function

    integer(c_int) function c_friends_of_friends(points, cell, link, flags, labels, groups) &
        bind(c, name='plesio_friends_of_friends')
      import
      type(c_points), intent(in) :: points
      type(plesio_cell), intent(in), optional :: cell
      real(c_double), value :: link
      integer(c_int), value :: flags
      type(*) :: labels(*)
      integer(c_int32_t), intent(out) :: groups
    end function

    integer(c_int) function c_dbscan(points, cell, radius, min_points, flags, labels, is_core, &
        groups) bind(c, name='plesio_dbscan')
      import
      type(c_points), intent(in) :: points
      type(plesio_cell), intent(in), optional :: cell
      real(c_double), value :: radius
      integer(c_int64_t), value :: min_points
      integer(c_int), value :: flags
      type(*) :: labels(*)
      type(*), optional :: is_core(*)
      integer(c_int32_t), intent(out) :: groups
    end function

    integer(c_int) function c_hdbscan(points, cell, min_cluster_size, min_points, flags, labels, &
        probabilities, groups) bind(c, name='plesio_hdbscan')
      import
      type(c_points), intent(in) :: points
      type(plesio_cell), intent(in), optional :: cell
      integer(c_int64_t), value :: min_cluster_size, min_points
      integer(c_int), value :: flags
      type(*) :: labels(*)
      type(*), optional :: probabilities(*)
      integer(c_int32_t), intent(out) :: groups
    end function

    integer(c_int) function c_spanning_tree(points, cell, min_points, flags, edges, &
        squared_lengths, edge_count) bind(c, name='plesio_spanning_tree')
      import
      type(c_points), intent(in) :: points
      type(plesio_cell), intent(in), optional :: cell
      integer(c_int64_t), value :: min_points
      integer(c_int), value :: flags
      type(*) :: edges(*)
      type(*), optional :: squared_lengths(*)
      integer(c_int32_t), intent(out) :: edge_count
    end function

    integer(c_int) function c_pair_histogram(points, queries, cell, edges, bins, flags, counts) &
        bind(c, name='plesio_pair_histogram')
      import
      type(c_points), intent(in) :: points
      type(c_points), intent(in), optional :: queries
      type(plesio_cell), intent(in), optional :: cell
      type(*) :: edges(*), counts(*)
      integer(c_int64_t), value :: bins
      integer(c_int), value :: flags
    end function
  end interface
end module
