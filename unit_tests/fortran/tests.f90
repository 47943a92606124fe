! Each procedure of the module against a brute force or a known answer.
program tests
  use harness
  implicit none

  integer, parameter :: dp = c_double, n = 120, m = 30, k = 5
  real(dp), target :: x(3, n), queries(3, m)
  type(plesio_cell) :: cube
  type(plesio_point_index) :: index
  type(plesio_matches) :: matches
  integer :: i

  x = random_points(3, n)
  queries = random_points(3, m)
  cube = plesio_orthorhombic([1.0_dp, 1.0_dp, 1.0_dp])
  call plesio_create(index, stat=stat)
  call expect(stat == plesio_bad_state, 'a call before plesio_initialize')
  call plesio_initialize()
  call test_knn()
  call test_matches()
  call test_lists()
  call test_boxes()
  call test_meshes()
  call test_clusters()
  call test_device()
  call test_errors()
  call plesio_destroy(index)
  call plesio_finalize(stat)
  call expect(stat == plesio_bad_state, 'plesio_finalize with matches left')
  call plesio_destroy(matches)
  call plesio_finalize()
  print '(a, l1)', 'Passed. Device pointers were on a GPU: ', plesio_has_gpu()

contains

  function nearest_of(d2) result(indices)
    real(dp), intent(in) :: d2(:)
    integer :: indices(k), j
    logical :: is_left(size(d2))

    is_left = .true.
    do j = 1, k
      indices(j) = minloc(d2, 1, is_left)
      is_left(indices(j)) = .false.
    end do
  end function

  !> `hits(j, q)` says whether row q has j.
  subroutine expect_lists(offsets, indices, hits, what)
    integer(c_int64_t), intent(in) :: offsets(:)
    integer, intent(in) :: indices(:)
    logical, intent(in) :: hits(:, :)
    character(*), intent(in) :: what
    integer :: q, j

    call expect(size(offsets) == size(hits, 2) + 1 .and. size(indices) == count(hits), what)
    do q = 1, size(hits, 2)
      call expect(all(indices(offsets(q):offsets(q + 1) - 1) == &
                      pack([(j, j=1, size(hits, 1))], hits(:, q))), what)
    end do
  end subroutine

  subroutine test_knn()
    integer :: indices(k, m), shifts(3, k, m), counts(m), one(k), q
    real(dp) :: distances(k, m), d2(n, m)
    real(c_float) :: narrow(k)

    call plesio_create(index)
    call plesio_build(index, x, cube)
    call plesio_knn(index, queries, indices, distances, shifts)
    d2 = all_distances(queries, x, .true.)
    do q = 1, m
      call expect(all(indices(:, q) == nearest_of(d2(:, q))), 'periodic knn')
      call expect(all(distances(:, q) == d2(indices(:, q), q)), 'its distances')
      call expect(all(shifts(:, 1, q) == nint(queries(:, q) - x(:, indices(1, q)))), 'its shifts')
    end do

    ! Sections, in single precision and in the plane.
    call plesio_build(index, real(x(1:2, :), c_float))
    d2 = all_distances(queries(1:2, :), x(1:2, :), .false.)
    call plesio_knn(index, real(queries(1:2, :), c_float), indices(k:1:-1, :), counts=counts, &
                    max_radius=0.0625_dp)
    do q = 1, m
      call plesio_knn(index, real(queries(1:2, q), c_float), one, narrow)
      call expect(all(one == nearest_of(d2(:, q))) .and. all(narrow == d2(one, q)), 'one query')
      call expect(all(indices(k:1:-1, q) == merge(one, 0, narrow <= 0.0625**2)), 'padding')
      call expect(counts(q) == count(narrow <= 0.0625**2), 'counts')
    end do
  end subroutine

  subroutine test_matches()
    real(dp), pointer, contiguous :: distances(:)
    real(dp) :: d2(n, m), radii(m)
    integer :: counts(m), q

    call plesio_build(index, x, cube)
    d2 = all_distances(queries, x, .true.)
    call plesio_radius_search(index, queries, matches, 0.25_dp, squared_distances=distances)
    call expect_lists(matches%offsets, matches%indices, d2 <= 0.25_dp**2, 'radius_search')
    call expect(all(distances == pack(d2, d2 <= 0.25_dp**2)), 'its distances')
    call expect(all(shape(matches%shifts) == [3, size(distances)]), 'its shifts')

    call plesio_build(index, x)
    radii = queries(1, :) / 2
    call plesio_count(index, queries, counts, radii=radii, strict=.true., norm=plesio_linf)
    do q = 1, m
      call expect(counts(q) == count(maxval(abs(x - spread(queries(:, q), 2, n)), 1) < radii(q)), &
                  'count')
    end do
    call plesio_radius_search(index, x, matches, 0.0_dp, exclude_self=.true.)
    call expect(size(matches%indices) == 0 .and. .not. associated(matches%shifts), 'no matches')
  end subroutine

  subroutine test_lists()
    type(plesio_neighbor_list) :: list
    integer(c_int64_t), pointer, contiguous :: offsets(:), first(:), second(:), shifts(:, :)
    integer, pointer, contiguous :: indices(:)
    real(dp), pointer, contiguous :: displacements(:, :), distances(:)
    real(dp), parameter :: cutoffs(2, 2) = reshape([0.125, 0.25, 0.25, 0.375], [2, 2])
    real(dp), allocatable :: d2(:, :)
    logical :: hits(n, n)
    integer :: types(n), builds, j

    d2 = all_distances(x, x, .true.)
    types = [(1 + mod(j, 2), j=1, n)]
    hits = d2 <= cutoffs(types, types)**2 .and. d2 > 0
    j = findloc(hits(:, 1), .true., 1)
    hits(1, j) = .false.
    hits(j, 1) = .false.
    call plesio_create(list, type_cutoffs=cutoffs, sort_rows=.true.)
    call plesio_neighbor_rows(list, x, offsets, indices, builds, cube, ghosts=20, types=types, &
                              excluded=reshape([1, j], [2, 1]))
    call expect_lists(offsets, indices, hits(:, :n - 20), 'rows')
    call expect(builds == 1, 'builds')

    hits = d2 <= 0.25_dp**2 .and. reshape([((j > i, j=1, n), i=1, n)], [n, n])
    call plesio_create(list, radii=plesio_radii_sum, skin=0.1_dp, half=.true., sort_rows=.true.)
    call plesio_neighbor_pairs(list, x, first, second, shifts, displacements, distances, cube, &
                               radii=spread(0.125_dp, 1, n))
    call expect(size(distances) == count(hits), 'pairs')
    call expect(all(distances == pack(d2, hits)), 'their distances')
    call expect(all(displacements == x(:, second) - x(:, first) + shifts), 'their displacements')
    call plesio_destroy(list)
  end subroutine

  subroutine test_boxes()
    type(plesio_shape_index) :: boxes
    real(dp) :: gaps(n, m), distances(m), places(3, m)
    logical(c_bool) :: inside(m)
    logical :: hits(n, n)
    integer :: indices(m), j, q

    call plesio_create(boxes)
    call plesio_build(boxes, x + 1, high=x + 2)
    call plesio_refit(boxes, x, high=x + 0.125_dp)
    gaps = reshape([((sum(max(x(:, j) - queries(:, q), queries(:, q) - x(:, j) - 0.125_dp, &
                              0.0_dp)**2), j=1, n), q=1, m)], [n, m])
    call plesio_closest(boxes, queries, indices, distances, places)
    call expect(all(indices == minloc(gaps, 1) .and. distances == minval(gaps, 1)), 'closest')
    call expect(all(sum((places - queries)**2, 1) == distances), 'its points')
    call plesio_contains(boxes, queries, inside)
    call expect(logical(all(inside .eqv. distances == 0)), 'contains')
    call plesio_overlaps(boxes, queries, matches, radii=spread(0.125_dp, 1, m))
    call expect_lists(matches%offsets, matches%indices, gaps <= 0.125_dp**2, 'overlaps')
    hits = reshape([((j > q .and. all(abs(x(:, j) - x(:, q)) <= 0.125), j=1, n), q=1, n)], [n, n])
    call plesio_overlaps(boxes, matches, half=.true.)
    call expect_lists(matches%offsets, matches%indices, hits, 'own overlaps')
    call plesio_destroy(boxes)
  end subroutine

  subroutine test_meshes()
    real(dp), parameter :: nodes(3, 4) = reshape([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 4])
    integer, parameter :: faces(3, 4) = reshape([1, 3, 2, 1, 2, 4, 1, 4, 3, 2, 3, 4], [3, 4])
    real(dp), parameter :: points(3, 2) = reshape([0.25, 0.25, 0.125, 0.25, 0.25, -1.0], [3, 2])
    real(dp), parameter :: up(3, 2) = reshape([0, 0, 1, 0, 0, 1], [3, 2])
    type(plesio_shape_index) :: mesh
    real(dp), pointer, contiguous :: t(:)
    real(dp) :: values(2), weights(4, 2)
    integer :: indices(2)

    call plesio_create(mesh)
    call plesio_build(mesh, nodes, corners=reshape([1, 2, 3, 4], [4, 1]))
    call plesio_locate(mesh, points, indices, weights)
    call expect(all(indices == [1, 0]) .and. all(weights(:, 1) == [3, 2, 2, 1] / 8.0), 'locate')

    call plesio_build(mesh, nodes, corners=faces)
    call plesio_cast(mesh, points, up, indices, values, weights(1:3, :))
    call expect(all(indices == [4, 1] .and. values == [0.375, 1.0]), 'cast')
    call expect(all(weights(1:3, 2) == [0.5, 0.25, 0.25]), 'its weights')
    call plesio_cast(mesh, points, up, matches, t, t_min=0.5_dp)
    call expect(all(matches%offsets == [1, 1, 3]), 'all hits')
    call expect(all(matches%indices == [1, 4] .and. t == [1.0, 1.5]), 'their t')
    call plesio_signed_distance(mesh, points, values)
    call expect(all(values == [-0.125, 1.0]), 'signed_distance')
    call plesio_winding_number(mesh, points, values)
    call expect(all(values == [1, 0]), 'winding_number')

    call plesio_locate(mesh, points, indices, weights, stat=stat, errmsg=errmsg)
    call expect_refusal('weights has the shape (4, 2); it must be (3, 2)')
    call plesio_build(mesh, nodes, corners=faces - 1, stat=stat, errmsg=errmsg)
    call expect_refusal('out of range')
    call plesio_build(mesh, nodes, corners=faces(1:1, :), stat=stat, errmsg=errmsg)
    call expect_refusal('2, 3 or 4')
    call plesio_build(mesh, nodes, stat=stat, errmsg=errmsg)
    call expect_refusal('one of high, radii and corners')
    call plesio_destroy(mesh)
  end subroutine

  !> Friends take the least index among them, until none changes.
  function friends(are_linked) result(labels)
    logical, intent(in) :: are_linked(n, n)
    integer :: labels(n), least(n), round, j

    least = [(j, j=1, n)]
    do round = 1, n
      least = [(minval(least, are_linked(:, j)), j=1, n)]
    end do
    labels = [(count(least(:least(j)) == [(i, i=1, least(j))]), j=1, n)]
  end function

  subroutine test_clusters()
    real(dp), parameter :: line(1, 7) = reshape([0, 50, 1, 51, 2, 52, 500], [1, 7])
    real(dp), parameter :: bins(3) = [0.125_dp, 0.25_dp, 0.375_dp]
    real(dp), allocatable :: d2(:, :)
    real(dp) :: lengths(6)
    real(c_float) :: probabilities(7)
    logical(c_bool) :: is_core(7)
    integer(c_int64_t) :: counts(2)
    integer :: labels(n), edges(2, 6), found, b

    d2 = all_distances(x, x, .true.)
    call plesio_friends_of_friends(x, 0.15625_dp, labels, found, cube)
    call expect(all(labels == friends(d2 <= 0.15625**2)) .and. found == maxval(labels), 'friends')
    call plesio_pair_histogram(x, bins, counts, cell=cube)
    call expect(all(2 * counts == [(count(bins(b)**2 <= d2 .and. d2 < bins(b + 1)**2), b=1, 2)]), &
                'pair_histogram')
    d2 = all_distances(queries, x, .false.)
    call plesio_pair_histogram(x, bins**2, counts, queries, squared=.true.)
    call expect(all(counts == [(count(bins(b)**2 <= d2 .and. d2 < bins(b + 1)**2), b=1, 2)]), &
                'pair_histogram of queries')

    call plesio_dbscan(line, 1.0_dp, 3, labels(:7), found, is_core)
    call expect(all(labels(:7) == [1, 2, 1, 2, 1, 2, 0]) .and. found == 2, 'dbscan')
    call expect(all(pack([(b, b=1, 7)], is_core) == [3, 4]), 'its cores')
    call plesio_hdbscan(line, 3, labels(:7), found, probabilities, min_points=2)
    call expect(all(labels(:7) == [1, 2, 1, 2, 1, 2, 0]) .and. found == 2, 'hdbscan')
    call expect(all(probabilities == [1, 1, 1, 1, 1, 1, 0]), 'its probabilities')
    call plesio_spanning_tree(line, edges, lengths, found)
    call expect(all([edges] == [1, 3, 2, 4, 3, 5, 4, 6, 2, 5, 6, 7]) .and. found == 6, 'tree')
    call expect(all(lengths == [1, 1, 1, 1, 48, 448]**2), 'its lengths')
  end subroutine

  !> The module must hand arrays on without reading them.
  subroutine test_device()
    type(plesio_neighbor_list) :: list
    real(dp), pointer, contiguous :: on_device(:, :)
    integer, pointer, contiguous :: results(:, :), types(:), indices(:)
    integer(c_int64_t), pointer, contiguous :: offsets(:)
    integer(c_int64_t), target :: own_offsets(n + 1)
    integer, target :: own(k, n)
    integer, allocatable, target :: own_indices(:)
    real(dp), allocatable :: d2(:, :)

    own = 1
    d2 = all_distances(x, x, .false.)
    call c_f_pointer(uploaded(c_loc(x), c_sizeof(x)), on_device, shape(x))
    call c_f_pointer(uploaded(c_loc(own), c_sizeof(own)), results, shape(own))
    types(1:n) => results

    call plesio_create(list, type_cutoffs=reshape([0.25_dp], [1, 1]), sort_rows=.true., &
                       device=.true.)
    call plesio_neighbor_rows(list, on_device, offsets, indices, types=types)
    allocate (own_indices(size(indices)))
    call download(c_loc(own_offsets), c_loc(offsets), c_sizeof(own_offsets))
    call download(c_loc(own_indices), c_loc(indices), 4 * size(indices, kind=c_size_t))
    call expect_lists(own_offsets, own_indices, d2 <= 0.25**2 .and. d2 > 0, 'rows on the device')
    call plesio_destroy(list)

    call plesio_create(index, device=.true.)
    call plesio_build(index, on_device)
    call plesio_knn(index, on_device, results)
    call download(c_loc(own), c_loc(results), c_sizeof(own))
    call expect(all([own] == [(nearest_of(d2(:, i)), i=1, n)]), 'knn on the device')

    call plesio_friends_of_friends(on_device, 0.125_dp, types, device=.true.)
    call download(c_loc(own_indices), c_loc(types), 4_c_size_t * n)
    call expect(all(own_indices(:n) == friends(d2 <= 0.125**2)), 'friends on the device')
    call plesio_deallocate(c_loc(on_device))
    call plesio_deallocate(c_loc(results))
  end subroutine

  subroutine test_errors()
    type(plesio_neighbor_list) :: list
    integer :: indices(k, m)
    real(dp) :: distances(k, m)

    call plesio_create(index)
    call plesio_build(index, x)
    call plesio_knn(index, queries, indices(:, 2:), stat=stat, errmsg=errmsg)
    call expect_refusal('plesio_knn: indices has the shape (5, 29); it must be (5, 30)')
    call plesio_knn(index, queries(:, 1), indices(:, 1), distances(2:, 1), stat=stat, errmsg=errmsg)
    call expect_refusal('squared_distances has the shape (4); it must be (5)')
    call plesio_knn(index, real(queries, c_float), indices, stat=stat, errmsg=errmsg)
    call expect_refusal('queries are in float precision')
    call plesio_knn(index, queries(:, :0), indices(:, :0), distances(:, :0), stat=stat)
    call expect(stat == plesio_ok, 'no queries')
    call plesio_radius_search(index, queries, matches, stat=stat, errmsg=errmsg)
    call expect_refusal('either radius or radii')
    call plesio_radius_search(index, queries, matches, -1.0_dp, stat=stat, errmsg=errmsg)
    call expect_refusal('radius is -1')
    call expect(.not. associated(matches%indices), 'the matches of a failed search')
    call plesio_neighbor_pairs(list, x, stat=stat, errmsg=errmsg)
    call expect_refusal('create it first')
    call plesio_neighbor_pairs(list, x, types=[1, 2], stat=stat, errmsg=errmsg)
    call expect_refusal('types has the shape (2); it must be (120)')
  end subroutine
end program
