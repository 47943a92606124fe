// Plesio for C99 and later. The calls mean what their namesakes in <plesio/plesio.hpp> do.
//
// Arrays are packed, and those behind a `void*` hold reals in the precision of the points. They lie
// in the memory that the handle was created for, or that the call's flags name. Structs, cells and
// single results are always on the host. A call has finished when it returns.
#ifndef PLESIO_H
#define PLESIO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  PLESIO_OK,
  PLESIO_BAD_ARGUMENT,
  PLESIO_BAD_STATE,  ///< Plesio is not initialized, or cannot be finalized yet.
  PLESIO_OUT_OF_MEMORY,
  PLESIO_FAILED  ///< In Kokkos or on the device.
} plesio_status;

/// The call, cause and remedy of this thread's latest failure. Indices in it count from 0.
const char* plesio_message(void);

/// As "major.minor.patch".
const char* plesio_version(void);

/// Flags, to join with `|`. Each call names those that it takes, and refuses the others.
enum {
  PLESIO_DEVICE = 1 << 0,        ///< Arrays are on the GPU. In a build without one, on the host.
  PLESIO_FROM_1 = 1 << 1,        ///< Indices, offsets, types and labels count from 1; none is 0.
  PLESIO_EXCLUDE_SELF = 1 << 2,  ///< Query i never gets point or shape i, but for other images.
  PLESIO_STRICT = 1 << 3,        ///< Tests d² < r² instead of d² <= r².
  PLESIO_SQUARED = 1 << 4,       ///< Radii are given as their squares.
  PLESIO_L1 = 1 << 5,            ///< Under this norm and the next, distances are not squared.
  PLESIO_LINF = 1 << 6,
  PLESIO_HALF = 1 << 7,       ///< Each pair once, under its lesser index.
  PLESIO_NEWTON = 1 << 8,     ///< With HALF: `ids` give a pair with a ghost to only one rank.
  PLESIO_SORT_ROWS = 1 << 9,  ///< Orders each row of a list by (j, shift).
  PLESIO_ANY_HIT = 1 << 10    ///< A ray stops at whichever hit it finds first.
};

/// Starts Kokkos, unless the program has. `device` is the number of a GPU, or -1 to let Kokkos
/// choose.
plesio_status plesio_initialize(int device);

/// Ends Kokkos if `plesio_initialize` started it, after which it cannot start again. All handles,
/// matches and allocations must have been freed.
plesio_status plesio_finalize(void);

/// Whether PLESIO_DEVICE means a GPU in this build.
bool plesio_has_gpu(void);

/// Memory for PLESIO_DEVICE. That of CUDA, HIP, OpenACC or OpenMP offload serves as well.
plesio_status plesio_allocate(size_t bytes, void** memory);
void plesio_deallocate(void* memory);
plesio_status plesio_upload(void* device, const void* host, size_t bytes);
plesio_status plesio_download(void* host, const void* device, size_t bytes);

enum { PLESIO_FLOAT = 4, PLESIO_DOUBLE = 8 };

/// Coordinate c of point i is `data[i * stride + c]`.
typedef struct {
  const void* data;
  int64_t count;
  int dimensions;
  int precision;   ///< PLESIO_FLOAT or PLESIO_DOUBLE.
  int64_t stride;  ///< Zero means `dimensions`.
} plesio_points;

/// Where a cell is asked for, NULL is open space. A shift is three integers: how many of each
/// vector are added to the neighbor's position.
typedef struct {
  double vectors[3][3];  ///< The rows a, b and c.
  bool periodic[3];
} plesio_cell;

/// Lists of any length: those of query q are the entries from `offsets[q]` up to `offsets[q + 1]`.
/// Set it to zeros before its first search. Later ones reuse its storage.
typedef struct {
  int64_t queries;
  int64_t count;  ///< Of the entries.
  const int64_t* offsets;
  const int32_t* indices;
  const void* values;     ///< Squared distances, or a ray's t. NULL for overlaps.
  const int32_t* shifts;  ///< [entry][3]; NULL in open space.
  struct plesio_storage* storage;
} plesio_matches;

/// Sets it to zeros again.
void plesio_matches_free(plesio_matches* matches);

// Point searches. NULL `queries` are the index's own points. Several threads may search one index.

typedef struct plesio_point_index plesio_point_index;

/// Flags: DEVICE, FROM_1.
plesio_status plesio_point_index_create(int flags, plesio_point_index** index);
void plesio_point_index_destroy(plesio_point_index* index);

/// The index keeps its own copy, in place of any earlier one.
plesio_status plesio_point_index_build(plesio_point_index* index, const plesio_points* points,
                                       const plesio_cell* cell);

/// The k nearest within `max_radius`, which may be INFINITY, by (squared distance, index). Rows are
/// padded with index -1 and an infinite distance. All results but `indices` may be NULL.
/// Flags: EXCLUDE_SELF, SQUARED, L1, LINF.
plesio_status plesio_knn(const plesio_point_index* index, const plesio_points* queries, int64_t k,
                         double max_radius, int flags, int32_t* indices /*[query][k]*/,
                         void* squared_distances /*[query][k]*/, int32_t* shifts /*[query][k][3]*/,
                         int32_t* counts /*[query]*/);

/// Every point within `radius`, in index order. `radii` is NULL, or replaces it for each query.
/// Flags, here and in the next: EXCLUDE_SELF, STRICT, SQUARED, L1, LINF.
plesio_status plesio_radius_search(const plesio_point_index* index, const plesio_points* queries,
                                   double radius, const void* radii, int flags,
                                   plesio_matches* matches);
plesio_status plesio_count(const plesio_point_index* index, const plesio_points* queries,
                           double radius, const void* radii, int flags,
                           int32_t* counts /*[query]*/);

// Neighbor lists. One call at a time may use a list.

typedef struct plesio_neighbor_list plesio_neighbor_list;

/// A pair's reach is the sum of its radii, the larger one, or that of i.
enum { PLESIO_RADII_SUM = 1, PLESIO_RADII_LARGER, PLESIO_RADII_OWN };

/// Give one of `cutoff`, `radii` and `type_cutoffs`, and leave what you do not need at zero.
typedef struct {
  double cutoff;
  double skin;
  double relative_skin;
  int radii;
  int type_count;
  const double* type_cutoffs;  ///< [type][type], on the host.
} plesio_pair_options;

/// All but `positions` may be zero.
typedef struct {
  plesio_points positions;
  const plesio_cell* cell;
  int64_t ghosts;  ///< So many particles at the end are only neighbors, and have no rows.
  const void* radii;
  const int32_t* types;
  const int64_t* ids;
  const int32_t* molecules;  ///< Particles of one molecule are no pair. -1 is none.
  const int32_t* excluded;   ///< [excluded_count][2]
  int64_t excluded_count;
} plesio_particles;

/// The stored neighbors of particle i, those in the skin included, are the entries from
/// `offsets[i]` up to `offsets[i + 1]`. A particle is there once for each image in reach.
typedef struct {
  int64_t rows;
  int64_t count;  ///< Of the entries.
  const int64_t* offsets;
  const int32_t* indices;
  int64_t builds;  ///< How often the list has been built.
} plesio_rows;

/// The pairs in reach, in the order of i.
typedef struct {
  int64_t count;
  const int64_t* i;
  const int64_t* j;
  const int64_t* shifts;      ///< [pair][dimensions]
  const void* displacements;  ///< [pair][dimensions], from i to the image of j.
  const void* squared_distances;
} plesio_pairs;

/// Flags: DEVICE, FROM_1, HALF, STRICT, NEWTON, SORT_ROWS.
plesio_status plesio_neighbor_list_create(const plesio_pair_options* options, int flags,
                                          plesio_neighbor_list** list);
void plesio_neighbor_list_destroy(plesio_neighbor_list* list);

/// Both build the list anew if a pair in reach could be missing from it. Their results belong to
/// the list, and last until the next call on it.
plesio_status plesio_neighbor_rows(plesio_neighbor_list* list, const plesio_particles* particles,
                                   plesio_rows* rows);
plesio_status plesio_neighbor_pairs(plesio_neighbor_list* list, const plesio_particles* particles,
                                    plesio_pairs* pairs);

// Shapes. A miss has index -1. Of several results, all but `indices` may be NULL. `weights` are
// barycentric, [query][corner]; boxes and spheres have none. Several threads may search one index.

typedef struct plesio_shape_index plesio_shape_index;

enum { PLESIO_BOXES, PLESIO_SPHERES, PLESIO_SEGMENTS, PLESIO_TRIANGLES, PLESIO_TETRAHEDRA };

typedef struct {
  int kind;
  plesio_points points;    ///< Low corners, centers or vertices.
  const void* high;        ///< The high corners of boxes, laid out as `points`.
  const void* radii;       ///< Of spheres.
  const int32_t* corners;  ///< Of the other kinds: [count][2, 3 or 4] indices of vertices.
  int64_t count;
} plesio_shapes;

/// Flags: DEVICE, FROM_1.
plesio_status plesio_shape_index_create(int flags, plesio_shape_index** index);
void plesio_shape_index_destroy(plesio_shape_index* index);

/// The index keeps its own copy. Only boxes and spheres may be in a periodic cell.
plesio_status plesio_shape_index_build(plesio_shape_index* index, const plesio_shapes* shapes,
                                       const plesio_cell* cell);

/// Replaces the shapes by as many of their kind, and keeps their order in the tree.
plesio_status plesio_shape_index_refit(plesio_shape_index* index, const plesio_shapes* shapes);

/// The nearest point of any shape within `max_radius`, which may be INFINITY.
plesio_status plesio_closest(const plesio_shape_index* index, const plesio_points* points,
                             double max_radius, int32_t* indices, void* squared_distances,
                             void* closest_points /*[query][dimensions]*/, void* weights,
                             int32_t* shifts /*[query][3]*/);

/// The shape that holds each point.
plesio_status plesio_locate(const plesio_shape_index* index, const plesio_points* points,
                            int32_t* indices, void* weights, int32_t* shifts /*[query][3]*/);

/// The first hit of each ray `origin + t * direction`. Flags: ANY_HIT.
plesio_status plesio_cast(const plesio_shape_index* index, const plesio_points* origins,
                          const plesio_points* directions, double t_min, double t_max, int flags,
                          int32_t* indices, void* t, void* weights);

/// All its hits, by (t, index).
plesio_status plesio_cast_all(const plesio_shape_index* index, const plesio_points* origins,
                              const plesio_points* directions, double t_min, double t_max,
                              plesio_matches* matches);

/// The shapes that have a point in common with each query, in index order. NULL `queries` are the
/// index's own shapes. Flags: EXCLUDE_SELF, HALF.
plesio_status plesio_overlaps(const plesio_shape_index* index, const plesio_shapes* queries,
                              int flags, plesio_matches* matches);

/// Whether each point is in a solid, or on or inside a closed surface.
plesio_status plesio_contains(const plesio_shape_index* index, const plesio_points* points,
                              bool* inside);

/// To a closed surface, negative inside.
plesio_status plesio_signed_distance(const plesio_shape_index* index, const plesio_points* points,
                                     void* distances);

/// It also serves a surface with holes.
plesio_status plesio_winding_number(const plesio_shape_index* index, const plesio_points* points,
                                    void* numbers);

// Clusters. `labels` has one for each point: groups count in the order of their least indices, and
// noise is -1. Results after the first may be NULL. Flags: DEVICE, FROM_1, and for a length
// SQUARED.

plesio_status plesio_friends_of_friends(const plesio_points* points, const plesio_cell* cell,
                                        double link, int flags, int32_t* labels, int32_t* groups);

plesio_status plesio_dbscan(const plesio_points* points, const plesio_cell* cell, double radius,
                            int64_t min_points, int flags, int32_t* labels,
                            bool* is_core /*[point]*/, int32_t* groups);

plesio_status plesio_hdbscan(const plesio_points* points, const plesio_cell* cell,
                             int64_t min_cluster_size, int64_t min_points, int flags,
                             int32_t* labels, float* probabilities /*[point]*/, int32_t* groups);

/// Both arrays need room for one edge fewer than there are points. A `min_points` above 1 gives
/// mutual reachability.
plesio_status plesio_spanning_tree(const plesio_points* points, const plesio_cell* cell,
                                   int64_t min_points, int flags, int32_t* edges /*[edge][2]*/,
                                   void* squared_lengths, int32_t* edge_count);

/// Bin b counts the pairs with edges[b]² <= d² < edges[b + 1]². With NULL `queries`, each pair of
/// points counts once. `edges` is on the host.
plesio_status plesio_pair_histogram(const plesio_points* points, const plesio_points* queries,
                                    const plesio_cell* cell, const double* edges /*[bins + 1]*/,
                                    int64_t bins, int flags, int64_t* counts /*[bins]*/);

#ifdef __cplusplus
}
#endif

#endif
