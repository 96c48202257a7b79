#include "order/event_buffer.h"

#include <gtest/gtest.h>

#include <string>

namespace hornbill {
namespace {

TEST(EventBuffer, KeepsTheRoomOfABurstOnlyWhileItIsUsed) {
    constexpr std::size_t burst = 8'000'000;
    EventBuffer events{1};
    const auto room_after = [&](std::size_t size) {
        events.text_for(0).append(std::string(size, 'x'));
        events.clear();
        return events.lane(0).text.capacity();
    };
    EXPECT_GE(room_after(burst), burst);
    EXPECT_LT(room_after(1000), burst / 8);
    EXPECT_GE(room_after(1000), 1000);
}

TEST(EventBuffer, OneOfManyWorkersKeepsLessRoom) {
    const auto room_of_one_of = [](std::size_t workers) {
        EventBuffer events{1, workers};
        events.text_for(0).append(std::string(500'000, 'x'));
        events.clear();
        events.clear();
        return events.lane(0).text.capacity();
    };
    EXPECT_GE(room_of_one_of(2), 500'000);
    EXPECT_EQ(room_of_one_of(64), 0);
}

TEST(EventBuffer, StrikesOutWhatAnAnswerRulesOutInEveryLane) {
    EventBuffer events{2};
    const std::size_t question = events.ask('?');
    events.provided(question, true, [&] {
        events.text_for(0).append("yes ");
        events.text_for(1).append("yes ");
    });
    events.provided(question, false, [&] { events.text_for(1).append("no "); });
    events.provided(std::nullopt, true, [&] { events.text_for(0).append("always"); });
    events.place({1});
    events.answer(false);
    events.strike_out();
    EXPECT_EQ(events.lane(0).text.view(), "always");
    EXPECT_EQ(events.lane(1).text.view(), "no ");
    EXPECT_EQ(events.lane(1).stretches.back().end, 3);
}

}  // namespace
}  // namespace hornbill
