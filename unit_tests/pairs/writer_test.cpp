// A GPU's way of writing rows, on a host.
#include <gtest/gtest.h>

#include <vector>

#include "grid/portable/sector_writer.hpp"
#include "support/random.hpp"

namespace plesio::test {
namespace {

TEST(SectorWriter, WritesItsRoomAndNothingElse) {
  using namespace detail::pairs;
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    alignas(32) std::int32_t memory[128];
    std::ranges::fill(memory, -7);
    const auto start = static_cast<int>(8 + random.below(16));
    const Slot slot{memory + start, nullptr, 1, static_cast<std::int32_t>(random.below(50)),
                    random.one_in(2)};
    std::vector<std::int32_t> expected(128, -7);
    if (slot.pads) std::fill_n(expected.begin() + start, slot.room, -1);

    SectorWriter::Ring ring;
    SectorWriter writer(slot, &ring);
    int count = 0;
    for (auto batches = random.below(25); batches > 0; --batches) {
      Candidates<false> batch{};
      for (int k = 0; k < batch.size; ++k) {
        batch.index[k] = static_cast<std::int32_t>(random.below(1000));
        batch.is_pair[k] = !random.one_in(3);
        if (batch.is_pair[k] && count++ < slot.room) expected[start + count - 1] = batch.index[k];
      }
      writer.take(batch, home_image);
    }
    ASSERT_EQ(writer.finish(), count);
    ASSERT_EQ(std::vector(memory, memory + 128), expected) << "trial " << trial;
  }
}

}  // namespace
}  // namespace plesio::test
