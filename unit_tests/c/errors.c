#include "harness.h"

enum { count = 20 };

static plesio_status nearest(const plesio_point_index* index, plesio_points queries,
                             int32_t* indices) {
  return plesio_knn(index, &queries, 1, INFINITY, 0, indices, NULL, NULL, NULL);
}

/// A single query must fail as several do.
static void check_searches(const plesio_point_index* index, plesio_points good, int32_t* indices) {
  plesio_points bad = good;
  bad.precision = 0;
  EXPECT_REFUSED(nearest(index, bad, indices), "plesio_knn: the precision of queries is 0");
  bad.precision = PLESIO_FLOAT + PLESIO_DOUBLE - good.precision;
  EXPECT_REFUSED(nearest(index, bad, indices), "as the rest is");
  bad = good;
  bad.dimensions = 2;
  EXPECT_REFUSED(nearest(index, bad, indices), "2 coordinates but points have 3");
  bad = good;
  bad.stride = 2;
  EXPECT_REFUSED(nearest(index, bad, indices), "the stride of queries is 2");
  bad = good;
  bad.data = NULL;
  EXPECT_REFUSED(nearest(index, bad, indices), "queries must not be null");
  bad = good;
  bad.count = -1;
  EXPECT_REFUSED(nearest(index, bad, indices), "-1 x 3");
  EXPECT_REFUSED(nearest(index, good, NULL), "indices must not be null");
  EXPECT_REFUSED(nearest(NULL, good, indices), "create it first");
  EXPECT_REFUSED(plesio_knn(index, &good, -1, 1, 0, indices, NULL, NULL, NULL), "k is -1");
  EXPECT_REFUSED(plesio_knn(index, &good, 1, NAN, 0, indices, NULL, NULL, NULL), "max_radius is");
  EXPECT_REFUSED(plesio_knn(index, &good, 1, 1, PLESIO_HALF, indices, NULL, NULL, NULL),
                 "PLESIO_HALF");
  EXPECT_REFUSED(plesio_count(index, &good, 1, NULL, PLESIO_DEVICE, indices),
                 "creating the handle");
  EXPECT_REFUSED(plesio_count(index, &good, 1, NULL, INT32_MIN, indices), "no flag");
  EXPECT_REFUSED(plesio_count(index, &good, 1, NULL, PLESIO_L1 | PLESIO_LINF, indices), "only one");
  EXPECT_REFUSED(plesio_count(index, &good, 1, put_reals((double[count]){-1}, count), 0, indices),
                 "0 or more");
  EXPECT_REFUSED(plesio_radius_search(index, &good, 1, NULL, 0, NULL), "matches must not be null");
  EXPECT_OK(nearest(index, good, indices));
  EXPECT(*get_indices(indices, 1) == 0);
}

static void check_points(plesio_points points, int32_t* indices) {
  plesio_point_index* index = NULL;
  EXPECT_REFUSED(plesio_point_index_create(0, NULL), "must not be null");
  EXPECT_REFUSED(plesio_point_index_create(PLESIO_STRICT, &index), "PLESIO_STRICT");
  EXPECT_OK(plesio_point_index_create(setting.flags, &index));
  EXPECT_REFUSED(nearest(index, points, indices), "build it first");
  EXPECT_REFUSED(plesio_point_index_build(index, NULL, NULL), "points must not be null");
  EXPECT_OK(plesio_point_index_build(index, &points, NULL));
  check_searches(index, points, indices);
  plesio_points one = points;
  one.count = 1;
  check_searches(index, one, indices);

  const plesio_cell flat = {{{1, 0, 0}, {2, 0, 0}, {0, 0, 1}}, {true, true, true}};
  EXPECT_REFUSED(plesio_point_index_build(index, &points, &flat), "cell");
  EXPECT_OK(nearest(index, one, indices));
  plesio_point_index_destroy(index);
  plesio_point_index_destroy(NULL);
  plesio_matches_free(NULL);
}

static void check_pairs(plesio_points points) {
  plesio_neighbor_list* list = NULL;
  plesio_pairs pairs;
  EXPECT_REFUSED(plesio_neighbor_list_create(NULL, 0, &list), "options must not be null");
  EXPECT_REFUSED(plesio_neighbor_list_create(&(plesio_pair_options){.radii = 9}, 0, &list),
                 "radii is 9");
  EXPECT_REFUSED(plesio_neighbor_list_create(&(plesio_pair_options){.type_count = 2}, 0, &list),
                 "type_count is 2");
  EXPECT(list == NULL);

  const plesio_pair_options typed = {.type_count = 1, .type_cutoffs = (double[]){0.5}};
  EXPECT_OK(plesio_neighbor_list_create(&typed, setting.flags, &list));
  plesio_particles particles = {.positions = points};
  EXPECT_REFUSED(plesio_neighbor_pairs(list, NULL, &pairs), "particles must not be null");
  EXPECT_REFUSED(plesio_neighbor_rows(list, &particles, NULL), "rows must not be null");
  EXPECT_REFUSED(plesio_neighbor_pairs(list, &particles, &pairs), "types must not be null");
  particles.types = put_indices((int32_t[count]){0, -1}, count);
  EXPECT_REFUSED(plesio_neighbor_pairs(list, &particles, &pairs), "type");
  particles.types = put_indices((int32_t[count]){0}, count);
  particles.ghosts = count + 1;
  EXPECT_REFUSED(plesio_neighbor_pairs(list, &particles, &pairs), "ghosts is 21");
  particles.ghosts = 0;
  particles.excluded_count = 1;
  EXPECT_REFUSED(plesio_neighbor_pairs(list, &particles, &pairs), "excluded must not be null");
  EXPECT(pairs.count == 0 && pairs.i == NULL);
  particles.excluded_count = 0;
  EXPECT_OK(plesio_neighbor_pairs(list, &particles, &pairs));

  plesio_rows rows;
  particles.positions.count = 0;
  particles.types = NULL;
  EXPECT_OK(plesio_neighbor_pairs(list, &particles, &pairs));
  EXPECT_OK(plesio_neighbor_rows(list, &particles, &rows));
  EXPECT(pairs.count == 0 && rows.rows == 0 && *get_offsets(rows.offsets, 1) == 0);
  plesio_neighbor_list_destroy(list);
}

static void check_shapes(plesio_points points, int32_t* indices) {
  plesio_shape_index* index = NULL;
  EXPECT_OK(plesio_shape_index_create(setting.flags, &index));
  EXPECT_REFUSED(plesio_locate(index, &points, indices, NULL, NULL), "build it first");
  EXPECT_REFUSED(plesio_shape_index_build(index, NULL, NULL), "shapes must not be null");
  plesio_shapes shapes = {.kind = 5, .points = points, .count = 1};
  EXPECT_REFUSED(plesio_shape_index_build(index, &shapes, NULL), "kind is 5");
  shapes.kind = PLESIO_BOXES;
  EXPECT_REFUSED(plesio_shape_index_build(index, &shapes, NULL), "high must not be null");
  shapes.kind = PLESIO_TRIANGLES;
  shapes.corners = put_indices((int32_t[]){0, 1, count}, 3);
  EXPECT_REFUSED(plesio_shape_index_build(index, &shapes, NULL), "corner index 20");
  shapes.corners = put_indices((int32_t[]){0, 1, 2}, 3);
  EXPECT_OK(plesio_shape_index_build(index, &shapes, NULL));
  EXPECT_REFUSED(plesio_contains(index, &points, room(count)), "closed");
  EXPECT_REFUSED(plesio_locate(index, &points, NULL, NULL, NULL), "indices must not be null");
  EXPECT_REFUSED(plesio_cast(index, &points, NULL, 0, 1, 0, indices, NULL, NULL),
                 "directions must not be null");
  EXPECT_REFUSED(plesio_cast(index, &points, &points, 2, 1, 0, indices, NULL, NULL), "t_min is 2");
  plesio_shape_index_destroy(index);
}

static void check_clusters(plesio_points points, int32_t* labels) {
  const int flags = setting.flags;
  EXPECT_REFUSED(plesio_friends_of_friends(NULL, NULL, 1, flags, labels, NULL),
                 "points must not be null");
  EXPECT_REFUSED(plesio_friends_of_friends(&points, NULL, -1, flags, labels, NULL), "link is -1");
  EXPECT_REFUSED(plesio_dbscan(&points, NULL, 1, 2, flags, NULL, NULL, NULL),
                 "labels must not be null");
  EXPECT_REFUSED(plesio_dbscan(&points, NULL, 1, 0, flags, labels, NULL, NULL), "min_points is 0");
  EXPECT_REFUSED(plesio_hdbscan(&points, NULL, 2, 2, PLESIO_SQUARED, labels, NULL, NULL),
                 "PLESIO_SQUARED");
  EXPECT_REFUSED(plesio_spanning_tree(&points, NULL, 1, flags, NULL, NULL, NULL),
                 "edges must not be null");
  EXPECT_REFUSED(plesio_pair_histogram(&points, NULL, NULL, NULL, 1, flags, room(8)),
                 "edges must not be null");
  EXPECT_REFUSED(plesio_pair_histogram(&points, NULL, NULL, (double[]){0}, -2, flags, room(8)),
                 "shape -2");
  if (plesio_has_gpu() && flags & PLESIO_DEVICE)
    EXPECT_REFUSED(plesio_friends_of_friends(&points, NULL, 1, 0, labels, NULL), "is on the GPU");

  int32_t groups = -1;
  points.count = 0;
  points.data = NULL;
  EXPECT_OK(plesio_friends_of_friends(&points, NULL, 1, flags, NULL, &groups));
  EXPECT(groups == 0);
}

void test_errors(void) {
  const plesio_points points = put_points(random_reals(3 * count, 0), count, 3);
  int32_t* indices = room(count * sizeof(int32_t));
  check_points(points, indices);
  check_pairs(points);
  check_shapes(points, indices);
  check_clusters(points, indices);

  void* memory = indices;
  EXPECT_STATUS(plesio_allocate(SIZE_MAX, &memory), PLESIO_OUT_OF_MEMORY, "out of memory");
  EXPECT(memory == NULL);
  EXPECT_REFUSED(plesio_upload(NULL, &memory, 1), "device must not be null");
}
