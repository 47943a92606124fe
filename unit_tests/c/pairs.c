#include "harness.h"

enum { count = 150, types = 2, exclusions = 40 };

/// What is not null, or zero, goes to the list.
typedef struct {
  plesio_pair_options options;
  int flags;
  int dimensions;
  const plesio_cell* cell;
  int ghosts;
  const double* radii;
  const int32_t* types;
  const int32_t* molecules;
  const int32_t* excluded;
} System;

static plesio_particles put_particles(const System* system, const double* x) {
  return (plesio_particles){
      .positions = put_points(x, count, system->dimensions),
      .cell = system->cell,
      .ghosts = system->ghosts,
      .radii = system->radii != NULL ? put_reals(system->radii, count) : NULL,
      .types = system->types != NULL ? put_indices(system->types, count) : NULL,
      .molecules = system->molecules != NULL ? put_indices(system->molecules, count) : NULL,
      .excluded = system->excluded != NULL ? put_indices(system->excluded, 2 * exclusions) : NULL,
      .excluded_count = system->excluded != NULL ? exclusions : 0};
}

/// Negative if i and j are no pair at any distance.
static double reach_of(const System* system, int i, int j) {
  if (i == j || (system->flags & PLESIO_HALF && j < i)) return -1;
  if (system->molecules != NULL && system->molecules[i] >= 0 &&
      system->molecules[i] == system->molecules[j])
    return -1;
  for (int e = 0; e < 2 * exclusions && system->excluded != NULL; ++e) {
    if (system->excluded[e] == i && system->excluded[e ^ 1] == j) return -1;
  }
  if (system->types != NULL)
    return system->options.type_cutoffs[system->types[i] * types + system->types[j]];
  if (system->radii == NULL) return system->options.cutoff;
  return system->options.radii == PLESIO_RADII_SUM ? system->radii[i] + system->radii[j]
                                                   : system->radii[i];
}

/// Returns how often the list has been built.
static int64_t check_list(plesio_neighbor_list* list, const System* system, const double* x) {
  const int axes = system->dimensions;
  const plesio_particles particles = put_particles(system, x);
  plesio_rows rows;
  EXPECT_OK(plesio_neighbor_rows(list, &particles, &rows));
  EXPECT(rows.rows == count - system->ghosts);
  const int64_t* offsets = get_offsets(rows.offsets, rows.rows + 1);
  const int32_t* stored = get_indices(rows.indices, rows.count);
  EXPECT(offsets[0] == 0 && offsets[rows.rows] == rows.count);

  plesio_pairs pairs;
  EXPECT_OK(plesio_neighbor_pairs(list, &particles, &pairs));
  const int64_t* first = get_offsets(pairs.i, pairs.count);
  const int64_t* second = get_offsets(pairs.j, pairs.count);
  const int64_t* got_shifts = get(pairs.shifts, axes * pairs.count * sizeof(int64_t));
  const double* displacements = get_reals(pairs.displacements, axes * pairs.count);
  const double* distances = get_reals(pairs.squared_distances, pairs.count);

  int32_t shifts[27][3];
  const int images = nearby_shifts(system->cell, shifts);
  int64_t at = 0;
  for (int i = 0; i < rows.rows; ++i) {
    int64_t entry = offsets[i];
    for (int j = 0; j < count; ++j) {
      const double reach = reach_of(system, i, j);
      for (int s = 0; s < images && reach >= 0; ++s) {
        const double d2 =
            squared_distance(x + i * axes, x + j * axes, axes, system->cell, shifts[s]);
        if (system->flags & PLESIO_STRICT ? d2 >= reach * reach : d2 > reach * reach) continue;
        EXPECT(at < pairs.count && first[at] == i && second[at] == j && distances[at] == d2);
        for (int c = 0; c < axes; ++c) EXPECT(got_shifts[at * axes + c] == shifts[s][c]);
        if (s == images / 2) EXPECT(displacements[at * axes] == rounded(x[j * axes] - x[i * axes]));
        ++at;
        while (entry < offsets[i + 1] && stored[entry] != j) ++entry;
        EXPECT(entry++ < offsets[i + 1]);
      }
    }
  }
  EXPECT(at == pairs.count && at != 0);
  EXPECT(system->options.skin != 0 ? rows.count > at : rows.count == at);
  return rows.builds;
}

/// The particles move a little, and then far.
static void check_system(System system, int steps) {
  plesio_neighbor_list* list = NULL;
  EXPECT_OK(plesio_neighbor_list_create(&system.options,
                                        setting.flags | system.flags | PLESIO_SORT_ROWS, &list));
  double* x = random_reals(count * system.dimensions, steps);
  EXPECT(check_list(list, &system, x) == 1);
  for (int i = 0; i < count * system.dimensions; i += 2) x[i] = rounded(x[i] + 0x1p-8);
  EXPECT(check_list(list, &system, x) == (system.options.skin != 0 ? 1 : 2));
  EXPECT(check_list(list, &system, random_reals(count * system.dimensions, steps)) > 1);
  plesio_neighbor_list_destroy(list);
}

/// Two ranks own one particle each and see the other's as a ghost.
static void check_newton(void) {
  int64_t kept = 0;
  for (int rank = 0; rank < 2; ++rank) {
    const double x[2] = {rank, 1 - rank};
    const int64_t ids[2] = {7 + rank, 8 - rank};
    const plesio_particles particles = {
        .positions = put_points(x, 2, 1), .ghosts = 1, .ids = put(ids, sizeof ids)};
    plesio_neighbor_list* list = NULL;
    plesio_pairs pairs;
    EXPECT_OK(plesio_neighbor_list_create(&(plesio_pair_options){.cutoff = 2},
                                          setting.flags | PLESIO_HALF | PLESIO_NEWTON, &list));
    EXPECT_OK(plesio_neighbor_pairs(list, &particles, &pairs));
    kept += pairs.count;
    plesio_neighbor_list_destroy(list);
  }
  EXPECT(kept == 1);
}

void test_pairs(void) {
  // All reaches and their squares are exact.
  const double type_cutoffs[types * types] = {0.125, 0.25, 0.25, 0.1875};
  double radii[count];
  int32_t kinds[count], molecules[count], excluded[2 * exclusions];
  for (int i = 0; i < count; ++i) {
    radii[i] = (1 + random_integer(8)) / 64.0;
    kinds[i] = random_integer(types);
    molecules[i] = random_integer(6) - 1;
  }
  for (int e = 0; e < 2 * exclusions; ++e) excluded[e] = e % 2 * 20 + random_integer(20);

  check_system((System){.options = {.cutoff = 0.25}, .flags = PLESIO_STRICT, .dimensions = 3}, 8);
  check_system((System){.options = {.cutoff = 0.25, .skin = 0.0625},
                        .flags = PLESIO_HALF,
                        .dimensions = 3,
                        .cell = &skewed_cell},
               0);
  check_system((System){.options = {.radii = PLESIO_RADII_SUM},
                        .dimensions = 2,
                        .cell = &skewed_cell,
                        .radii = radii},
               0);
  check_system(
      (System){
          .options = {.radii = PLESIO_RADII_OWN}, .dimensions = 1, .ghosts = 30, .radii = radii},
      0);
  check_system(
      (System){.options = {.skin = 0.0625, .type_count = types, .type_cutoffs = type_cutoffs},
               .dimensions = 2,
               .types = kinds,
               .molecules = molecules,
               .excluded = excluded},
      0);
  check_newton();
}
