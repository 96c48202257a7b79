#include "engine/lineup.h"

#include <gtest/gtest.h>

#include "config/config.h"
#include "engine/memory_source.h"

namespace hornbill {
namespace {

// Two readers, and the first as an owner. A layer is known by its time.
class Lineups : public testing::Test {
protected:
    using Times = std::vector<int>;

    Lot& read(std::size_t reader, const Times& times, bool is_inline = false) {
        Lot& lot = exchange_.add_lot(reader);
        lot.batch.block.is_inline = is_inline;
        for (const int time : times) {
            lot.batch.block.packets.push_back({.time = Time{Seconds{time}}});
            lot.batch.add_item(0).layer.time = Time{Seconds{time}};
        }
        exchange_.post(lot);
        return lot;
    }

    // It drops every layer.
    Times inspect() {
        Times times;
        lineup_.gather();
        while (lineup_.next(batch_, serial_)) {
            for (const Batch::Item& item : batch_.items) {
                times.push_back(static_cast<int>(epoch_seconds(item.layer.time)));
                batch_.shares[0].rulings.push_back({&item.layer, {.dropped = DropReason::rules}});
            }
            lineup_.return_rulings(batch_);
        }
        lineup_.give_back();
        return times;
    }

    Config config_{""};
    Settings settings_{config_.root(), {}, {}};
    MemorySource first_, second_;
    Cap fragments_{"", "", 0, 1};
    Exchange exchange_{settings_, {&first_, &second_}, fragments_};
    Lineup lineup_{exchange_, 0};
    Batch batch_{2, 0};
    std::uint64_t serial_ = 0;
};

TEST_F(Lineups, LayersWaitForEveryReaderAndGoByTheirTimes) {
    const Lot& own = read(0, {1, 3, 5});
    EXPECT_EQ(inspect(), Times{});
    const Lot& other = read(1, {2, 4});
    EXPECT_EQ(inspect(), (Times{1, 2, 3, 4}));
    EXPECT_TRUE(other.is_done());
    EXPECT_FALSE(own.is_done());
    read(1, {6});
    EXPECT_EQ(inspect(), Times{5});
    EXPECT_TRUE(own.is_done());
}

TEST_F(Lineups, ABlockKeepsItsOwnOrder) {
    read(0, {3, 2, 4});
    read(1, {1, 9});
    EXPECT_EQ(inspect(), (Times{1, 3, 2, 4}));
}

TEST_F(Lineups, InlineNothingWaitsAndRulingsReachTheReader) {
    read(0, {7}, true);
    Lot& other = read(1, {5, 6}, true);
    EXPECT_EQ(inspect(), (Times{7, 5, 6}));
    EXPECT_TRUE(other.is_done());
    ASSERT_EQ(other.layers().rulings.size(), 2U);
    EXPECT_EQ(other.layers().rulings[1].layer, &other.item(1).layer);
}

TEST_F(Lineups, ALaggingReaderHoldsTheOthersBackOnlySoLong) {
    read(0, {1}).read_at -= Seconds{3};
    read(0, {2}).read_at -= Seconds{1};
    EXPECT_EQ(inspect(), Times{1});
    exchange_.note_shortage(0, true);
    EXPECT_EQ(inspect(), Times{2});
    EXPECT_EQ(lineup_.overdue_parcels(), 2U);
}

}  // namespace
}  // namespace hornbill
