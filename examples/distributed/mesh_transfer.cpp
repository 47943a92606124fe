// Interpolates a field from one tetrahedral mesh to the nodes of another, which is finer and which
// the ranks have divided along a different axis. Exits with 0 if a linear field arrives unchanged.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include <plesio/distributed.hpp>

using Nodes = Kokkos::View<double* [3]>;

struct Mesh {
  Nodes nodes;
  Kokkos::View<int* [4]> corners;
};

KOKKOS_INLINE_FUNCTION double temperature_at(const Nodes& nodes, int i) {
  return 300 + 2 * nodes(i, 0) - nodes(i, 1) + 5 * nodes(i, 2);
}

/// This rank's slab, across `axis`, of the unit cube cut into 6 side³ bent tetrahedra.
Mesh slab_of_cube(const plesio::distributed::Communicator& ranks, int side, int axis) {
  const int first = side * ranks.rank() / ranks.size();
  const int layers = side * (ranks.rank() + 1) / ranks.size() - first;
  const int row = side + 1;
  const Nodes nodes("nodes", (layers + 1) * row * row);
  Kokkos::parallel_for(
      "place nodes", nodes.extent(0), KOKKOS_LAMBDA(int i) {
        const int steps[3] = {first + i / (row * row), i / row % row, i % row};
        for (int c = 0; c < 3; ++c) {
          const double x = static_cast<double>(steps[c]) / side;
          nodes(i, (axis + c) % 3) = x + 0.3 * x * (1 - x) * steps[(c + 1) % 3] / side;
        }
      });
  // Each tetrahedron is a path across its cell, along the axes in some order.
  const Kokkos::View<int* [4]> corners("corners", 6 * layers * side * side);
  Kokkos::parallel_for(
      "join nodes", corners.extent(0), KOKKOS_LAMBDA(int t) {
        const int cell = t / 6;
        const int strides[3] = {row * row, row, 1};
        corners(t, 0) = (cell / (side * side) * row + cell / side % side) * row + cell % side;
        for (int k = 0; k < 3; ++k)
          corners(t, k + 1) = corners(t, k) + strides[(t % 3 + k * (1 + t % 2)) % 3];
      });
  return {nodes, corners};
}

bool transfer() {
  const Kokkos::DefaultExecutionSpace exec;
  const plesio::distributed::Communicator ranks(MPI_COMM_WORLD);
  const Mesh source = slab_of_cube(ranks, 12, 0);
  const Nodes targets = slab_of_cube(ranks, 20, 1).nodes;
  const Kokkos::View<double* [4]> at_corners("temperature", source.corners.extent(0));
  Kokkos::parallel_for(
      "heat", at_corners.extent(0), KOKKOS_LAMBDA(int t) {
        for (int k = 0; k < 4; ++k)
          at_corners(t, k) = temperature_at(source.nodes, source.corners(t, k));
      });

  const plesio::distributed::ShapeIndex cells(ranks, exec,
                                              plesio::tetrahedra(source.nodes, source.corners));
  const auto found = cells.locate(exec, targets);
  const auto fetched = cells.fetch(exec, found, at_corners);

  // A node that fell between two cells would get zero.
  double error = 0;
  Kokkos::parallel_reduce(
      "interpolate", targets.extent(0),
      KOKKOS_LAMBDA(int q, double& worst) {
        double value = 0;
        for (int k = 0; k < 4; ++k) value += found.weights(q, k) * fetched(q, k);
        worst = std::fmax(worst, std::fabs(value - temperature_at(targets, q)));
      },
      Kokkos::Max<double>(error));
  std::cout << "rank " << ranks.rank() << ": " << targets.extent(0) << " nodes, largest error "
            << error << '\n';
  return error < 1e-12;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool is_right = transfer();
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
