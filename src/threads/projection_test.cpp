#include "threads/projection.h"

#include <gtest/gtest.h>

namespace hornbill::replay {
namespace {

using Step = Trace::Step;
using Steps = std::vector<Step>;

Step work(int milliseconds, Stage stage = Stage::inspecting) {
    return {Step::Kind::work, stage, std::chrono::milliseconds{milliseconds}};
}
Step await(const int& signal, std::uint64_t value) {
    return {.kind = Step::Kind::await, .signal = &signal, .mark = {value}};
}
Step raise(const int& signal, std::uint64_t value) {
    return {.kind = Step::Kind::raise, .signal = &signal, .mark = {value}};
}

Projection replay(const std::vector<Steps>& threads, std::size_t cores, const WakeCost& cost = {}) {
    return project({threads.begin(), threads.end()}, cores, cost);
}

TEST(Projection, ThreadsShareTheCores) {
    const std::vector<Steps> threads(4, {work(10)});
    EXPECT_DOUBLE_EQ(replay(threads, 1).speed(), 1);
    EXPECT_DOUBLE_EQ(replay(threads, 2).speed(), 2);
    EXPECT_DOUBLE_EQ(replay(threads, 64).speed(), 4);
}

TEST(Projection, NamesTheSerialStage) {
    const int read = 0;
    std::vector<Steps> threads(5);
    for (std::uint64_t batch = 1; batch <= 4; ++batch) {
        threads[0].insert(threads[0].end(), {work(10, Stage::reading), raise(read, batch)});
        threads[batch] = {await(read, batch), work(10)};
    }
    const Projection projection = replay(threads, 8);
    EXPECT_NEAR(projection.speed(), 80.0 / 50, 1e-9);
    EXPECT_EQ(projection.critical, Stage::reading);
    EXPECT_NEAR(projection.critical_share, 0.8, 1e-9);
}

TEST(Projection, WakingCostsTheWakerAndTheSleeper) {
    const int go = 0;
    std::vector<Steps> threads(4, {await(go, 1), work(1)});
    threads[0] = {work(1), raise(go, 1)};
    const Projection projection = replay(threads, 8, {Duration{1}, Duration{2}, Duration{10}});
    EXPECT_NEAR(projection.time.count(), 2 + 10 + 0.002, 1e-9);
    EXPECT_EQ(projection.critical, Stage::waking);
}

TEST(Projection, AWaitAtTheGateEndsWhenTheOtherHasComeThatFar) {
    const int seat = 0;
    const Projection projection =
        replay({{raise(seat, 100), work(40), raise(seat, 500)}, {await(seat, 400), work(20)}}, 2);
    EXPECT_NEAR(projection.time.count(), 0.030 + 0.020, 1e-9);
}

TEST(Projection, WhatOneThreadWouldNotDoIsNoGain) {
    EXPECT_DOUBLE_EQ(
        replay({{work(10, Stage::starting), work(20), work(10, Stage::merging)}}, 4).speed(), 0.5);
}

}  // namespace
}  // namespace hornbill::replay
