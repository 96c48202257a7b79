#include "engine/flow_census.h"

#include <gtest/gtest.h>

#include "base/hash.h"

namespace hornbill {
namespace {

class Census {
public:
    // Each flow has three packets before the tick.
    bool is_crowded_after(std::uint64_t flows, std::int64_t seconds = 1) {
        for (std::uint64_t packet = 0; packet < 3 * flows; ++packet)
            if (const auto hash = static_cast<std::uint32_t>(mix(packet % flows + 1, seed));
                FlowCensus::samples(hash))
                census_.note(hash);
        census_.begin_batch();
        return is_crowded_in_the_same_batch(seconds);
    }
    bool is_crowded_in_the_same_batch(std::int64_t seconds = 1) {
        now_ += Seconds{seconds};
        return census_.is_crowded({.time = {}, .elapsed = now_});
    }

private:
    static constexpr std::uint64_t seed = 0x9e3779b97f4a7c15;

    FlowCensus census_{Seconds{600}, 8};
    Seconds now_{};
};

TEST(FlowCensus, ABusySecondCrowdsTheTicksUntilItsFlowsHaveEnded) {
    Census census;
    EXPECT_FALSE(census.is_crowded_after(40'000));
    EXPECT_TRUE(census.is_crowded_after(100'000));
    for (int second = 0; second < 601; ++second) ASSERT_TRUE(census.is_crowded_after(0));
    for (int second = 0; second < 700; ++second) census.is_crowded_after(0);
    EXPECT_FALSE(census.is_crowded_after(0));
}

TEST(FlowCensus, APauseIsCrowdedOnlyAfterManyFlows) {
    Census census;
    EXPECT_FALSE(census.is_crowded_after(10'000, 3600));
    for (int second = 0; second < 10; ++second) EXPECT_FALSE(census.is_crowded_after(10'000));
    EXPECT_TRUE(census.is_crowded_after(0, 3600));
}

TEST(FlowCensus, TheTicksOfASparseBatchAddUp) {
    Census census;
    for (int second = 0; second < 100; ++second) ASSERT_FALSE(census.is_crowded_after(10'000));
    int crowded = 0;
    for (int second = 0; second < 70; ++second)
        crowded += census.is_crowded_in_the_same_batch() ? 1 : 0;
    EXPECT_NEAR(crowded, 10, 5);
}

}  // namespace
}  // namespace hornbill
