#include "engine/flow_directory.h"

#include <gtest/gtest.h>

#include <thread>

namespace hornbill {
namespace {

constexpr Seconds directory_timeout{600};

// The owners of flows with consecutive hashes, as this reader learns them.
std::vector<std::size_t> owners_of(FlowDirectory& directory, std::uint32_t first,
                                   std::uint32_t count, std::size_t reader, Seconds now = {}) {
    std::vector<std::size_t> owners;
    for (std::uint32_t hash = first; hash < first + count; ++hash)
        owners.push_back(directory.owner_of(FlowDirectory::key_of(hash, 0), reader, now));
    return owners;
}

TEST(FlowDirectory, TheFirstToSeeAFlowOwnsIt) {
    FlowDirectory directory{4096, directory_timeout};
    EXPECT_EQ(owners_of(directory, 0, 500, 1023), std::vector<std::size_t>(500, 1023));
    EXPECT_EQ(owners_of(directory, 500, 500, 2), std::vector<std::size_t>(500, 2));
    EXPECT_EQ(owners_of(directory, 0, 500, 2), std::vector<std::size_t>(500, 1023));
    EXPECT_EQ(directory.owner_of(FlowDirectory::key_of(0, 1), 3, {}), 3U);
}

TEST(FlowDirectory, NoFloodMovesAFlowBeforeItsTimeout) {
    FlowDirectory directory{256, directory_timeout};
    owners_of(directory, 10'000, 200, 0);  // these go, and leave room that tempts the others
    const std::vector<std::size_t> owners = owners_of(directory, 0, 300, 1);
    for (std::uint32_t round = 1; round < 40; ++round) {
        const Seconds now = round * directory_timeout;
        owners_of(directory, 20'000 * round, round % 4 == 0 ? 2000 : 10, 2, now);
        ASSERT_EQ(owners_of(directory, 0, 300, 3, now), owners) << round;
    }
}

TEST(FlowDirectory, RoomComesBackAfterTheTimeout) {
    FlowDirectory directory{1024, directory_timeout};
    owners_of(directory, 1000, 5000, 1);
    EXPECT_EQ(owners_of(directory, 0, 100, 2), std::vector<std::size_t>(100, 1));
    EXPECT_EQ(owners_of(directory, 100, 100, 2, 2 * directory_timeout),
              std::vector<std::size_t>(100, 2));
}

TEST(FlowDirectory, RacingReadersAgree) {
    FlowDirectory directory{65'536, directory_timeout};
    std::vector<std::size_t> others;
    std::thread other{[&] { others = owners_of(directory, 0, 100'000, 1); }};
    const std::vector<std::size_t> own = owners_of(directory, 0, 100'000, 2);
    other.join();
    EXPECT_EQ(own, others);
}

}  // namespace
}  // namespace hornbill
