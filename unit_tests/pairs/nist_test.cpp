// Real structures, from the folder that PLESIO_DATA_DIR names.
#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "pairs/harness/check.hpp"
#include "support/environment.hpp"
#include "tool/io/structure_file.hpp"

namespace plesio::test {
namespace {

Scene read_scene(const std::string& name) {
  const io::Structure structure = io::read_structure(*data_folder() / "atoms" / name);
  const std::vector<double> x = structure.points.values_as<double>();
  Scene scene{.cell = {structure.vectors, structure.periodic}};
  for (std::size_t i = 0; i < x.size(); i += 3)
    scene.positions.push_back({x[i], x[i + 1], x[i + 2]});
  return scene;
}

/// Half a unit in the last of five digits.
double tolerance(double published) {
  return 0.5 * std::pow(10, std::floor(std::log10(std::abs(published))) - 4);
}

TEST(RealStructures, NistLennardJones) {
  if (!data_folder()) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  const struct {
    int configuration;
    double cutoff, energy, virial;
    std::size_t pairs;
  } published[] = {{1, 3, -4351.5, -568.67, 35'677}, {1, 4, -4467.5, -1263.9, 85'488},
                   {2, 3, -690.00, -568.46, 5'038},  {2, 4, -704.60, -655.99, 11'215},
                   {3, 3, -1146.7, -1164.9, 9'263},  {3, 4, -1175.4, -1337.1, 21'683},
                   {4, 3, -16.790, -46.249, 129},    {4, 4, -17.060, -47.869, 249}};
  for (const auto& row : published) {
    const Scene scene = read_scene("nist_lj_" + std::to_string(row.configuration) + ".xyz");
    const std::vector<Found> pairs = expect_exact(scene, {.cutoff = row.cutoff, .half = true});
    double energy = 0;
    double virial = 0;
    for (const Found& pair : pairs) {
      const double r6 = std::pow(pair.squared_distance, -3);
      energy += 4 * r6 * (r6 - 1);
      virial += 24 * r6 * (2 * r6 - 1);
    }
    EXPECT_EQ(pairs.size(), row.pairs);
    EXPECT_NEAR(energy, row.energy, tolerance(row.energy));
    EXPECT_NEAR(virial, row.virial, tolerance(row.virial));
  }
}

TEST(RealStructures, TriclinicCrystals) {
  if (!data_folder()) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  for (const char* name : {"carbon.xyz", "chemfiles_extended.xyz"}) {
    for (const bool is_double : {false, true}) {
      Scene scene = read_scene(name);
      scene.is_double = is_double;
      EXPECT_GT(expect_exact(scene, {.cutoff = 6}).size(), 50U * scene.size());
    }
  }
}

}  // namespace
}  // namespace plesio::test
