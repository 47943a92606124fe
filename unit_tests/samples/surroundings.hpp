// What the manual's samples take for granted, for all pages and then for each one.
#pragma once

#include <cstdint>
#include <iostream>

#include <plesio/distributed.hpp>
#include <plesio/plesio.hpp>

namespace samples {

extern Kokkos::DefaultExecutionSpace exec;
extern int n, m;
extern Kokkos::View<float**> points, queries, vectors;

namespace clusters_page {
extern plesio::Cell cell;
}

namespace distributed_page {
extern Kokkos::View<double*[3]> owned_positions, x, forces;
extern Kokkos::View<double*> temperature, owned_radii;
extern Kokkos::View<std::int64_t*> ids;
extern plesio::Cell cell;
extern plesio::distributed::Halo<> halo;
extern Kokkos::View<double**> nodes, targets, at_corners;
extern Kokkos::View<int**> corners;
extern double cutoff, skin;
extern plesio::NeighborList<double> list;
}  // namespace distributed_page

namespace index_files_page {
extern plesio::IvfPqIndex<> index;
}

namespace ivf_pq_page {
using index_files_page::index;
}

namespace points_page {
extern plesio::PointIndex<float> index;
extern plesio::Neighbors<float> nearest;
extern plesio::Workspace workspace;
extern Kokkos::View<float*> density, mass;
float weight(float squared_distance);
}  // namespace points_page

namespace shapes_page {
extern Kokkos::View<float**> vertices, moved, nodes, origins, directions, low, high, centers;
extern Kokkos::View<int**> faces, corners;
extern Kokkos::View<float*> radii;
extern plesio::Workspace workspace;
extern plesio::ShapeIndex<float> mesh, parts;
}  // namespace shapes_page

namespace simulation_page {
extern Kokkos::View<double* [3]> x;
extern Kokkos::View<double* [3][3]> cells;
extern Kokkos::View<std::int64_t*> offsets;
extern plesio::Workspace workspace;
extern double lx, ly, lz, r;
extern int steps;
extern MPI_Comm comm;
extern plesio::ParticleSystem system;
extern plesio::NeighborList<double> list;
double scale(double squared_distance);
inline constexpr auto body = [](const plesio::Pair<double>&) {};
}  // namespace simulation_page

namespace vectors_page {
extern double alpha, beta;
extern Kokkos::View<float**> A;
extern Kokkos::View<float*> x, y;
}  // namespace vectors_page

}  // namespace samples
